"""Reads a study's passages, and stores them as its items."""

import random
from collections.abc import Iterator, Sequence

from annotation import question_sets
from annotation.errors import DefinitionError
from annotation.kinds.base import Locate
from annotation.kinds.passages.definition import PassageDefinition
from annotation.models import Item, Passage, Study, Task
from annotation.streams import ROWS_AT_A_TIME
from scoring import qa
from scoring.errors import InputError
from scoring.formats.questions import read_questions
from scoring.questions.matching import mostly_unspaced
from scoring.wording import counted


def read_material(definition: PassageDefinition, locate: Locate) -> qa.QuestionSet:
    if definition.data is None:
        raise DefinitionError([(("data",), "Add a file of passages, such as a SQuAD file or a table of texts.")])
    try:
        return read_questions(locate(definition.data))
    except InputError as error:
        raise DefinitionError([(("data",), str(error))]) from error


def describe_file(found: qa.QuestionSet) -> str:
    passages, questions = counted(len(found.passages), "passage"), sum(1 for _ in found.questions())
    return f"{passages} and {counted(questions, 'question')} ({found.format})" if questions else passages


def distinct_texts(passages: Sequence[qa.Passage]) -> tuple[list[qa.Passage], list[str]]:
    """For writing on, with the warnings. A text in two articles could land in two splits."""
    first: dict[str, qa.Passage] = {}
    for passage in passages:
        first.setdefault(" ".join(passage.text.split()), passage)
    repeats = len(passages) - len(first)
    return list(first.values()), [f"Passages left out, as they repeat an earlier one: {repeats:,}."] * bool(repeats)


def sample(definition: PassageDefinition, passages: list[qa.Passage]) -> list[qa.Passage]:
    """In the file's order."""
    size = min(definition.passages or len(passages), len(passages))
    return [passages[index] for index in sorted(random.Random(definition.seed).sample(range(len(passages)), size))]


def script_warnings(definition: PassageDefinition, passages: Sequence[qa.Passage]) -> list[str]:
    if definition.matching == "any-language" or not mostly_unspaced(
        "".join(each.text[:200] for each in passages[:200])
    ):
        return []
    return [
        "These passages are in a script without spaces, so answers that differ by one character would share no word. "
        "Set overlap to any-language."
    ]


def store_items(study: Study, passages: list[qa.Passage]) -> list[Item]:
    study.dataset = study.project.datasets.create(name=study.slug, simulated=study.simulated)
    rows = question_sets.store_passages(study.dataset, passages)
    return Item.objects.bulk_create(Item(dataset=study.dataset, key=row.key, passage=row) for row in rows)


def stored_passages(study: Study) -> Iterator[tuple[int, qa.Passage]]:
    """Each with its row's id, in the file's order, and without questions."""
    passages = Passage.objects.filter(dataset_id=study.dataset_id or 0).order_by("pk")
    rows = passages.values_list("pk", "key", "text", "article")
    for pk, key, text, article in rows.iterator(ROWS_AT_A_TIME):
        yield pk, qa.Passage(key, text, article)


def passage_of(task: Task) -> Passage:
    return Passage.objects.get(items=task.item_id)
