"""Sums up scored dialogues: DFEE's three tables by operation, with intervals and latency."""

import math
import statistics
from collections.abc import Sequence
from importlib.metadata import version
from typing import Literal, get_args

from scoring.dataflow.calendars import Frozen
from scoring.dataflow.evaluation import DialogueResult, Operation, TurnResult, operation_of
from scoring.errors import InputError
from scoring.formats.labels import listed
from scoring.metrics.base import Measure
from scoring.metrics.statistics import PERCENT, mean_measure

Group = Literal["all", "non_temporal", "temporal"]
GROUPS: dict[Group, str] = {"all": "All", "non_temporal": "Non-temporal", "temporal": "Temporal"}
OPERATIONS: tuple[Operation | Literal["All"], ...] = ("All", *get_args(Operation))
# Each measure's key, and the field of a turn's result that it is the mean of.
MEASURES = {"execution_accuracy": "correct", "exact_match": "exact_match", "calendar_accuracy": "same_calendar"}


class Row(Frozen):
    """Measures are in percent. Only a group and an operation that have turns get a row."""

    group: Group
    operation: Operation | Literal["All"]
    turns: int
    exact_match: float
    execution_accuracy: float
    calendar_accuracy: float
    low: float | None  # a 95% interval for execution accuracy, unless the turns are from one dialogue
    high: float | None
    median_ms: float  # to parse and run a turn


class Latency(Frozen):
    median_ms: float
    mean_ms: float
    p95_ms: float


class Report(Frozen):
    signature: str
    dialogues: int
    turns: int
    errors: int  # predicted programs that could not run
    scores: dict[str, float]  # the first row's measures
    rows: tuple[Row, ...]
    parser_latency: Latency | None
    engine_latency: Latency
    warnings: tuple[str, ...]


def summarise(results: Sequence[DialogueResult], *, dfee_categories: bool = False) -> Report:
    turns = [turn for result in results for turn in result.turns]
    if not turns:
        raise InputError("There is no turn to score. Give dialogues with turns that are not marked to be skipped.")
    operations = [
        operation_of(turn.reference.program, dfee_rule=True) if dfee_categories else turn.operation for turn in turns
    ]
    rows = []
    for group in GROUPS:
        for operation in OPERATIONS:
            chosen = [
                turn
                for turn, its in zip(turns, operations, strict=True)
                if operation in ("All", its) and is_in(group, turn)
            ]
            rows += [_row(group, operation, chosen)] if chosen else []
    parsed = [turn.parse_ms for turn in turns if turn.parse_ms is not None]
    return Report(
        signature=signature(f"categories:{'dfee' if dfee_categories else 'own'}"),
        dialogues=len(results),
        turns=len(turns),
        errors=sum(turn.prediction.error is not None for turn in turns),
        scores={name: getattr(rows[0], name) for name in MEASURES},
        rows=tuple(rows),
        parser_latency=_latency(parsed) if parsed else None,
        engine_latency=_latency([turn.run_ms for turn in turns]),
        warnings=tuple(warnings_about(turns)),
    )


def is_in(group: Group, turn: TurnResult) -> bool:
    return group == "all" or turn.temporal == (group == "temporal")


def measure(turns: Sequence[TurnResult], name: str) -> Measure:
    """The interval allows for a dialogue's turns going wrong together."""
    per_item = {turn.id: 100.0 * getattr(turn, MEASURES[name]) for turn in turns}
    return mean_measure(per_item, {turn.id: turn.dialogue for turn in turns}, PERCENT)


def signature(*settings: str) -> str:
    rules = ["dataflow:v1", "spacing:ignored", *settings, "missing:0", "ci:95-dialogue-wilson"]
    return "|".join([*rules, f"juryroom:{version('juryroom')}"])


def warnings_about(turns: Sequence[TurnResult]) -> list[str]:
    """Turns on which even the reference program would be marked wrong lower every parser's ceiling."""
    broken = [turn.id for turn in turns if turn.reference.error]
    astray = [turn.id for turn in turns if not turn.reproduced and not turn.reference.error]
    problems = {"can't be run": broken, "doesn't give the expected reply or calendar": astray}
    return [
        f"In {len(ids):,} of {len(turns):,} turns the reference program {problem}, so predicting it counts as wrong: "
        f"{listed([_shortened(each) for each in ids], 3)}."
        for problem, ids in problems.items()
        if ids
    ]


def _shortened(turn_id: str) -> str:
    """The end of an id tells a turn from its neighbours, so the middle goes."""
    return turn_id if len(turn_id) <= 60 else f"{turn_id[:20]}...{turn_id[-20:]}"


def _row(group: Group, operation: Operation | Literal["All"], turns: list[TurnResult]) -> Row:
    accuracy = measure(turns, "execution_accuracy")
    return Row(
        group=group,
        operation=operation,
        turns=len(turns),
        exact_match=100 * sum(turn.exact_match for turn in turns) / len(turns),
        execution_accuracy=accuracy.value,
        calendar_accuracy=100 * sum(turn.same_calendar for turn in turns) / len(turns),
        low=accuracy.low,
        high=accuracy.high,
        median_ms=statistics.median((turn.parse_ms or 0) + turn.run_ms for turn in turns),
    )


def _latency(times: list[float]) -> Latency:
    p95 = sorted(times)[math.ceil(0.95 * len(times)) - 1]
    return Latency(median_ms=statistics.median(times), mean_ms=statistics.fmean(times), p95_ms=p95)
