"""Passages, questions and their references, between the database and scoring.qa."""

from collections import defaultdict
from typing import Any

from django.db import transaction

from annotation.models import Dataset, Item, Passage, Project, Reference
from annotation.models.generalisation import AnswerDetail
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
    answers, questions = defaultdict(list), defaultdict(list)
    references = Reference.objects.filter(item__dataset=dataset).order_by("pk")
    for item_id, text, start in references.values_list("item_id", "text", "start"):
        answers[item_id].append(qa.Answer(text, start))
    details = {detail.item_id: detail for detail in AnswerDetail.objects.filter(item__dataset=dataset)}
    plain = AnswerDetail()
    for pk, passage_id, key, text in dataset.items.order_by("pk").values_list("pk", "passage_id", "key", "question"):
        detail = details.get(pk, plain)
        original = qa.Answer(detail.original, detail.original_start) if detail.original else None
        questions[passage_id].append(qa.Question(key, text, tuple(answers[pk]), original, detail.withheld))
    passages = [
        qa.Passage(row.key, row.text, row.article, tuple(questions[row.pk]), row.section, row.background)
        for row in dataset.passages.order_by("pk")
    ]
    return qa.QuestionSet(dataset.format, passages, list(dataset.warnings))
