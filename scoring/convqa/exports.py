"""A run's turns as files."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from scoring.convqa.protocols import Step
from scoring.formats.records import json_lines
from scoring.qa import NEUTRAL_FOLLOWUP, NEUTRAL_YESNO

STEP_KEYS = ("system", "protocol", "id", "question", "asked", "answer", "invalid", "gold_referents", "own_referents")


def prediction_lines(dialogues: Mapping[str, str], steps: Iterable[Step]) -> Iterator[str]:
    """`dialogues` gives each question's dialogue.

    The official scorer insists on the two dialogue acts, which no adapter predicts, so they are neutral.
    """
    groups = (list(group) for _, group in groupby(steps, lambda step: dialogues[step.question.id]))
    rows = (
        (
            [step.question.id for step in group],
            [step.answer for step in group],
            [NEUTRAL_YESNO] * len(group),
            [NEUTRAL_FOLLOWUP] * len(group),
        )
        for group in groups
    )
    return json_lines(("qid", "best_span_str", "yesno", "followup"), rows)


def step_lines(system: str, protocol: str, steps: Iterable[Step]) -> Iterator[str]:
    for step in steps:
        turn = (step.question.id, step.question.text, step.asked, step.answer, step.invalid)
        yield from json_lines(STEP_KEYS, [(system, protocol, *turn, step.gold_referents, step.own_referents)])
