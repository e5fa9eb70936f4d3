"""What a conversation carries from turn to turn. A turn works on a copy, which is kept only if it succeeds."""

from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

from scoring.dataflow.calendars import Calendar, Event
from scoring.dataflow.syntax import Expression
from scoring.dataflow.values import ANYTHING, Outcome, Query

Action = Literal["create", "update", "delete", "answer"]
REMEMBERED = 300  # values that `refer` can reach back to


@dataclass(frozen=True)
class Request:
    """A wish to change the calendar, and how far it has got."""

    action: Action
    changes: Query = ANYTHING
    target: Query = ANYTHING  # which event, unless one is to be created
    near: date | None = None  # where to begin looking for a time
    options: tuple[Event, ...] = ()  # the event as it would be, at each time proposed
    done: Outcome | None = None


@dataclass(frozen=True)
class Unasked:
    """A change that was committed without asking. The user's next turn may still say yes or no to it."""

    outcome: Outcome
    before: Calendar


@dataclass(frozen=True)
class Trace:
    """A statement that ran, with the value of each of its parts, so that it can run again with one replaced."""

    statement: Expression
    values: dict[Expression, Any]
    variables: dict[str, Any]


@dataclass(frozen=True)
class Search:
    trace: Trace
    argument: Expression  # where the query stands in the statement
    query: Query


@dataclass
class State:
    """Every field holds an immutable value, so a shallow copy is a snapshot."""

    calendar: Calendar
    next_id: int
    mentions: tuple[Any, ...] = ()  # oldest first
    results: tuple[Event, ...] = ()  # the latest list that the user saw
    pending: tuple[Request, ...] = ()  # the user has been asked about the first; the others wait
    latest: Request | Search | None = None  # what ModifyEventRequest revises
    traces: tuple[Trace, ...] = ()  # what `revise` looks through
    unasked: Unasked | None = None  # from the previous turn
