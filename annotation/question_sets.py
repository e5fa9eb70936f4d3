"""Passages, questions and their references, between the database and scoring.qa."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db import transaction

from annotation.models import Dataset, Item, Passage, Project, Reference
from annotation.models.generalisation import AnswerDetail
from annotation.streams import ROWS_AT_A_TIME, Groups
from scoring import qa


@transaction.atomic
def store(project: Project, name: str, questions: qa.QuestionSet, **details: Any) -> Dataset:
    """A new data set with an item for each question. `details` are more of the Dataset's fields."""
    dataset = project.datasets.create(name=name, format=questions.format, warnings=questions.warnings, **details)
    rows = store_passages(dataset, questions.passages)
    asked = [
        (row, question) for row, passage in zip(rows, questions.passages, strict=True) for question in passage.questions
    ]
    items = Item.objects.bulk_create(
        Item(dataset=dataset, key=question.id, passage=row, question=question.text) for row, question in asked
    )
    Reference.objects.bulk_create(
        Reference(item=item, text=answer.text, start=answer.start)
        for item, (_, question) in zip(items, asked, strict=True)
        for answer in question.answers
    )
    AnswerDetail.objects.bulk_create(
        _detail(item, question)
        for item, (_, question) in zip(items, asked, strict=True)
        if question.withheld or question.original
    )
    return dataset


def _detail(item: Item, question: qa.Question) -> AnswerDetail:
    told = question.original or qa.Answer("")
    return AnswerDetail(item=item, withheld=question.withheld, original=told.text, original_start=told.start)


def store_passages(dataset: Dataset, passages: list[qa.Passage]) -> list[Passage]:
    return Passage.objects.bulk_create(
        Passage(
            dataset=dataset,
            key=each.id,
            article=each.article,
            section=each.section,
            background=each.background,
            text=each.text,
        )
        for each in passages
    )


def load(dataset: Dataset) -> qa.QuestionSet:
    return qa.QuestionSet(dataset.format, list(passages_of(dataset)), list(dataset.warnings))


def passages_of(dataset: Dataset) -> Iterator[qa.Passage]:
    """With their questions, read one at a time."""
    fields = ("passage_id", "key", "question", "answer_detail__withheld", "answer_detail__original")
    items = dataset.items.exclude(passage=None).order_by("passage_id", "pk", "references__pk")
    rows = items.values_list(*fields, "answer_detail__original_start", "references__text", "references__start")
    asked = Groups(rows.iterator(), itemgetter(0))
    for row in dataset.passages.order_by("pk").iterator(ROWS_AT_A_TIME):
        questions = []
        for (key, text, withheld, told, start), references in groupby(asked.of(row.pk), itemgetter(slice(1, -2))):
            answers = tuple(qa.Answer(*each[-2:]) for each in references if each[-2] is not None)
            questions.append(qa.Question(key, text, answers, qa.Answer(told, start) if told else None, bool(withheld)))
        yield qa.Passage(row.key, row.text, row.article, tuple(questions), row.section, row.background)
