"""Finds what the user means: among the values of earlier turns, newest first, and failing that in the calendar."""

from collections.abc import Iterator
from datetime import date, datetime, time
from typing import Any

from scoring.dataflow import replies, times
from scoring.dataflow.arguments import as_query, as_when, single
from scoring.dataflow.calendars import ME, Attendee, Event
from scoring.dataflow.engine import Run
from scoring.dataflow.errors import Stop
from scoring.dataflow.fields import is_called, meets
from scoring.dataflow.values import (
    FIRST,
    All,
    Cursor,
    DatePattern,
    Has,
    Kind,
    Outcome,
    Period,
    Person,
    Position,
    Query,
    Role,
    Yearless,
    size,
)

_TYPES: dict[str, type] = {"Date": date, "Time": time, "DateTime": datetime, "Duration": Period, "Recipient": Person}


def search(run: Run, query: Query) -> tuple[Event, ...]:
    events = run.state.calendar.events
    days = sum(min(event.length.days, times.HORIZON) for event in events) if query.parts else 0
    run.spend(size(query) * (len(events) + days))
    return tuple(event for event in events if meets(event, query))


def refer(run: Run, constraint: object, role: Role) -> Any:
    if isinstance(constraint, Cursor):
        return _neighbour(run, as_query(constraint.constraint), constraint.step)
    if isinstance(constraint, Person | DatePattern) or (isinstance(constraint, Kind) and constraint.name != "Event"):
        return _last_value(run, constraint, role)
    query = as_query(constraint)
    if role.position:
        listed = [event for event in _listed(run) if meets(event, query)]
        return at_position(listed or search(run, query), role.position)
    return last_event(run, query) or single(search(run, query))


def last_event(run: Run, query: Query) -> Event | None:
    run.spend(size(query) * len(run.state.mentions))
    return next((event for event in _mentioned(run) if isinstance(event, Event) and meets(event, query)), None)


def at_position(events: list[Event] | tuple[Event, ...], position: Position) -> Event:
    if abs(position.number) > len(events):
        raise Stop(replies.NOT_FOUND)
    return events[position.number - (position.number > 0)]


def fits(value: object, constraint: object) -> bool:
    match constraint:
        case Kind(name):
            return type(value) is _TYPES.get(name)
        case Person(name):
            return isinstance(value, Person) and is_called(value.name, name)
    return type(value) is date and bool(times.windows(as_when(constraint), value))


def _last_value(run: Run, constraint: object, role: Role) -> Any:
    if constraint == Kind("Request"):
        if run.state.pending:
            return at_position(run.state.pending[0].options, role.position or FIRST)
        if run.state.unasked:
            return run.state.unasked.outcome.event
        raise Stop(replies.NO_SUGGESTION)
    if constraint == Kind("EventConstraint"):
        found = (value for value in _mentioned(run) if isinstance(value, Has | All) or value == Kind("Event"))
    else:
        mentioned = [at_position(_listed(run), role.position)] if role.position else _mentioned(run)
        if role.name in ("start", "end"):  # only events have those, so they come first
            mentioned = sorted(mentioned, key=lambda value: not isinstance(value, Event))
        found = (part for value in mentioned for part in _parts(value, role.name) if fits(part, constraint))
    if (value := next(found, None)) is not None:
        return value
    if isinstance(constraint, Person):  # somebody new to the conversation
        return constraint
    raise Stop(replies.NO_REFERENT)


def _parts(value: object, role: str) -> Iterator[object]:
    """The value, and the values inside it."""
    match value:
        case Event():
            yield from _parts(value.end if role == "end" else value.start, role)
            yield Period(value.length)
            yield from (Person(each.name) for each in reversed(value.attendees))
        case datetime():
            yield from (value, value.date(), value.time())
        case Yearless(inner) | Has("attendee", inner):
            yield inner
        case All(parts):
            yield from _moment_in(parts)
        case Attendee(name=name):
            yield Person(name)
        case _ if value != Person(ME):
            yield value


def _moment_in(constraints: tuple[object, ...]) -> Iterator[datetime]:
    """Programs often give a day and a time of day as two constraints."""
    timing = [each.value for each in constraints if isinstance(each, Has) and each.field in ("start", "time")]
    said = [when.meant if isinstance(when, Yearless) else when for when in times.split(All(tuple(timing)))]
    match said:
        case [date() as day, time() as clock] | [time() as clock, date() as day]:
            yield datetime.combine(day, clock)


def _mentioned(run: Run) -> Iterator[Any]:
    """Events come as they now are. Of a list, the first is the one spoken of."""
    current = {event.id: event for event in run.state.calendar.events}
    drafts = [option for request in run.state.pending for option in request.options]
    run.spend(len(current))
    for mention in reversed(run.state.mentions):
        values = mention if isinstance(mention, tuple) else [mention.event if isinstance(mention, Outcome) else mention]
        run.spend(len(values))
        for value in values:
            if not isinstance(value, Event) or value in drafts:
                yield value
            else:  # a deleted event can still be spoken of, but of a dropped proposal only the time
                yield current.get(value.id, value) if value.id else value.start


def _listed(run: Run) -> list[Event]:
    if run.state.pending and run.state.results == run.state.pending[0].options:
        return list(run.state.results)
    current = {event.id: event for event in run.state.calendar.events}
    return [current.get(event.id, event) for event in run.state.results if event.id]


def _neighbour(run: Run, query: Query, step: int) -> Event:
    """Within the latest list if the event is from it, and otherwise within the calendar."""
    if (focus := last_event(run, Query())) is None:
        raise Stop(replies.NO_REFERENT)
    events = _listed(run)
    if focus not in events or len(events) == 1:
        events = list(run.state.calendar.events)
    if focus not in events:
        raise Stop(replies.NOT_FOUND)
    place = events.index(focus)
    onward = events[place + 1 :] if step > 0 else events[:place][::-1]
    return at_position([event for event in onward if meets(event, query)], FIRST)
