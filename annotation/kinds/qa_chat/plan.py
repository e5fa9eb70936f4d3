"""From a file of passages to a task for each passage and system."""

import math
import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from annotation import question_sets, slots, systems
from annotation.errors import DefinitionError
from annotation.kinds.base import Locate, Summary
from annotation.kinds.qa_chat.definition import QaChatDefinition
from annotation.models import Item, Study, Task
from scoring import qa
from scoring.errors import InputError
from scoring.formats.labels import listed
from scoring.formats.questions import read_questions
from scoring.wording import counted

Content = TypeVar("Content")


@dataclass(frozen=True)
class ChatPlan:
    definition: QaChatDefinition
    passages: list[qa.Passage]
    summary: Summary

    def store(self, study: Study) -> None:
        live = systems.resolve(study.project, self.definition.systems, "answers")
        items = store_items(study, self.passages)
        tasks = [
            Task(study=study, item=item, system=system, block=block)
            for block, item in enumerate(items)
            for system in live
        ]
        slots.open_tasks(tasks, self.definition)


def store_items(study: Study, passages: list[qa.Passage]) -> list[Item]:
    """Give the study a data set with an item for each passage. Its question opens the conversation."""
    study.dataset = study.project.datasets.create(name=study.slug, simulated=study.simulated)
    rows = question_sets.store_passages(study.dataset, passages)
    return Item.objects.bulk_create(
        Item(dataset=study.dataset, key=row.key, passage=row, question=next((q.text for q in passage.questions), ""))
        for row, passage in zip(rows, passages, strict=True)
    )


def read_data(definition: QaChatDefinition, locate: Locate, reader: Callable[[Path], Content]) -> Content:
    if not definition.data:
        raise DefinitionError([(("data",), "Give the file of passages as data.")])
    try:
        return reader(locate(definition.data))
    except InputError as error:
        raise DefinitionError([(("data",), str(error))]) from error


def plan_chats(definition: QaChatDefinition, locate: Locate) -> ChatPlan:
    found = read_data(definition, locate, read_questions)
    systems.check(definition.systems, "answers")
    passages = _chosen(definition, found.passages)
    conversations = len(passages) * len(definition.systems) * definition.ratings_per_task
    summary = summarise(definition, len(passages), conversations, conversations // len(passages), with_authors=True)
    summary.files = {definition.data or "": f"{found.format}, {counted(len(found.passages), 'passage')}"}
    summary.systems = [system.name for system in definition.systems]
    summary.tasks = len(passages) * len(definition.systems)
    summary.judgments = conversations
    summary.votes = conversations * (1 + definition.validators) * definition.min_questions
    summary.warnings = list(_doubts(definition, passages))
    return ChatPlan(definition, passages, summary)


def summarise(
    definition: QaChatDefinition, passages: int, conversations: int, most_on_a_passage: int, *, with_authors: bool
) -> Summary:
    """How many people the conversations need."""
    judges = definition.validators + with_authors
    available = passages
    rivals = most_on_a_passage * judges
    if definition.repeat_items:
        # Nobody holds two conversations of one task, but they may validate the others.
        own = conversations // definition.ratings_per_task if with_authors else 0
        available = conversations if definition.validators else own
        rivals = max(judges, definition.ratings_per_task if with_authors else 0)
    available = max(available, 1)
    per_rater = min(available, definition.tasks_per_rater or available)
    raters = max(rivals, math.ceil(conversations * judges / per_rater))
    return Summary(display="chat", items=passages, tasks_per_rater=available, raters=raters)


def _chosen(definition: QaChatDefinition, passages: list[qa.Passage]) -> list[qa.Passage]:
    """Each text once, since whoever has judged a passage mustn't meet it again under another id."""
    distinct: dict[str, qa.Passage] = {}
    for passage in passages:
        distinct.setdefault(passage.text, passage if definition.first_question == "given" else _unasked(passage))
    chosen = list(distinct.values())
    if definition.passages and definition.passages < len(chosen):
        places = random.Random(definition.seed).sample(range(len(chosen)), definition.passages)
        return [chosen[place] for place in sorted(places)]
    return chosen


def _unasked(passage: qa.Passage) -> qa.Passage:
    return replace(passage, questions=())


def _doubts(definition: QaChatDefinition, passages: list[qa.Passage]) -> Iterator[str]:
    if definition.passages and definition.passages > len(passages):
        yield f"The file has only {counted(len(passages), 'different passage')}, so all are used."
    blank = [each.id for each in passages if not (each.article or each.section or each.background)]
    if blank and not definition.show_passage:
        yield (
            f"Some passages have no title or background, so annotators won't know what to ask about: {listed(blank)}. "
            "Add those, or set show_passage: true."
        )
    if definition.repeat_items and not definition.show_passage:
        yield "With repeat_items, an annotator may ask about a passage that they have already read while judging."
    shown = f"{definition.title}\n{definition.consent}\n{definition.instructions}"
    for system in definition.systems:
        if len(system.name) > 2 and re.search(rf"(?<!\w){re.escape(system.name)}(?!\w)", shown, re.IGNORECASE):
            yield f"The title, consent or instructions name {system.name}, and annotators will see it."
