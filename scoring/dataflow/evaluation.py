"""Scores one dialogue at a time. Predictions continue on their own calendar, so errors carry forward."""

from collections.abc import Mapping
from contextlib import suppress
from time import perf_counter
from typing import Literal

from scoring.dataflow import syntax
from scoring.dataflow.calendars import Calendar, Difference, Event, Frozen, difference
from scoring.dataflow.conversation import Execution, Problem
from scoring.dataflow.dialogues import Dialogue, Turn
from scoring.dataflow.errors import ProgramError
from scoring.systems.base import Exchange, Query, System

Operation = Literal["CreateEvent", "FindEvent", "UpdateEvent", "DeleteEvent", "Others"]
Programs = System | Mapping[str, str]  # a parser, or programs by turn id

# The first that a reference program names decides. DFEE looks for a search before a delete, which often holds one.
_OPERATIONS: dict[str, Operation] = {
    "UpdateEvent": "UpdateEvent",
    "UpdatePreflightEvent": "UpdateEvent",
    "CreateEvent": "CreateEvent",
    "CreatePreflightEvent": "CreateEvent",
    "DeleteEvent": "DeleteEvent",
    "ConfirmDelete": "DeleteEvent",
    "FindEvents": "FindEvent",
    "FindNumNextEvent": "FindEvent",
    "FindLastEvent": "FindEvent",
}
_DFEE_ORDER = ("UpdateEvent", "CreateEvent", "FindEvents", "FindNumNextEvent", "DeleteEvent")


class Side(Frozen):
    """The reference's or the prediction's turn."""

    program: str
    reply: str
    difference: Difference  # what the turn did to this side's calendar
    error: Problem | None = None


class TurnResult(Frozen):
    id: str
    dialogue: str
    number: int  # from 1
    utterance: str
    operation: Operation
    temporal: bool
    reference: Side
    prediction: Side
    mismatch: Difference  # from the reference's calendar to the prediction's, with what earlier turns got wrong
    exact_match: bool
    same_reply: bool
    same_calendar: bool
    correct: bool  # both of the last two: this is execution accuracy
    reproduced: bool  # the reference program itself would be correct
    parse_ms: float | None  # None for programs from a file
    run_ms: float


class DialogueResult(Frozen):
    id: str
    turns: tuple[TurnResult, ...]  # those that are scored


def evaluate(dialogue: Dialogue, programs: Programs) -> DialogueResult:
    """A turn that `programs` lacks is wrong. A parser's SystemFailure passes on, as it is not a wrong answer.

    The parser's history holds each earlier utterance with the agent's reply to the predicted program.
    """
    conversation = dialogue.conversation()
    history: list[Exchange] = []
    results = []
    expected = dialogue.initial_calendar
    for number, (turn, gold) in enumerate(zip(dialogue.turns, dialogue.executions(), strict=True), 1):
        turn_id = dialogue.turn_id(number)
        program, parse_ms = _predict(programs, turn, turn_id, history)
        started = perf_counter()
        predicted = conversation.run(program, turn.now)
        run_ms = 1000 * (perf_counter() - started)
        history.append(Exchange(turn.utterance, predicted.reply))
        reference, expected = _reference(turn, gold, expected)
        if turn.skip:
            continue
        same_reply, same_calendar = _agreement(predicted, turn, reference, expected)
        result = TurnResult(
            id=turn_id,
            dialogue=dialogue.id,
            number=number,
            utterance=turn.utterance,
            operation=operation_of(turn.program),
            temporal=turn.temporal,
            reference=reference,
            prediction=_side(predicted),
            mismatch=Difference() if same_calendar else difference(_bare(expected), _bare(predicted.calendar)),
            exact_match=_squeezed(program) == _squeezed(turn.program),
            same_reply=same_reply,
            same_calendar=same_calendar,
            correct=same_reply and same_calendar,
            reproduced=all(_agreement(gold, turn, reference, expected)),
            parse_ms=parse_ms,
            run_ms=run_ms,
        )
        results.append(result)
    return DialogueResult(id=dialogue.id, turns=tuple(results))


def operation_of(program: str, *, dfee_rule: bool = False) -> Operation:
    if dfee_rule:
        return next((_OPERATIONS[name] for name in _DFEE_ORDER if name in program), "Others")
    with suppress(ProgramError):  # its text is then all there is to go by
        program = " ".join(call.name for call in syntax.calls(syntax.parse(program)))
    return next((operation for name, operation in _OPERATIONS.items() if name in program), "Others")


def _predict(programs: Programs, turn: Turn, turn_id: str, history: list[Exchange]) -> tuple[str, float | None]:
    if turn.skip:  # nobody is asked for it, so the reference keeps the dialogue on its course
        return turn.program, None
    if isinstance(programs, Mapping):
        return programs.get(turn_id, ""), None
    started = perf_counter()
    program = programs.answer(Query(turn.utterance, history=tuple(history))).text
    return program, 1000 * (perf_counter() - started)


def _reference(turn: Turn, gold: Execution, before: Calendar) -> tuple[Side, Calendar]:
    """What the file expects, and where it is silent, what the reference program does."""
    side = _side(gold)
    if turn.response is not None:
        side = side.model_copy(update={"reply": turn.response})
    if turn.calendar_after is None:
        return side, gold.calendar
    change = difference(_bare(before), _bare(turn.calendar_after))
    if _rows(gold.calendar) != _rows(turn.calendar_after) or (change and not gold.difference):
        side = side.model_copy(update={"difference": change})
    return side, turn.calendar_after


def _agreement(run: Execution, turn: Turn, reference: Side, expected: Calendar) -> tuple[bool, bool]:
    """Whether the reply and the calendar are right. Neither is, if a program that they rest on is faulty."""
    if run.error or (reference.error and turn.calendar_after is None):
        return False, False
    return _squeezed(run.reply) == _squeezed(reference.reply), _rows(run.calendar) == _rows(expected)


def _side(run: Execution) -> Side:
    return Side(program=run.program[: syntax.MAX_LENGTH], reply=run.reply, difference=run.difference, error=run.error)


def _rows(calendar: Calendar) -> set[tuple[object, ...]]:
    return {(event.subject, event.start, event.end) for event in calendar.events}


def _bare(calendar: Calendar) -> Calendar:
    """Only what is compared."""
    return Calendar(
        events=tuple(Event(subject=each.subject, start=each.start, end=each.end) for each in calendar.events)
    )


def _squeezed(text: str) -> str:
    return "".join(text.split())
