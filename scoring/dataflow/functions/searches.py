"""Searches, the fields of what they find, and questions about both."""

import operator
from collections.abc import Callable
from datetime import date, datetime, time
from typing import Any

from scoring.dataflow import memory, replies, times
from scoring.dataflow.arguments import as_date, as_event, as_number, as_person, as_time, as_when, refuse, single
from scoring.dataflow.calendars import DEFAULT_NOW, Attendee, Event
from scoring.dataflow.engine import Run
from scoring.dataflow.fields import COMPARISONS, filled, folded, is_called, meets
from scoring.dataflow.registry import function
from scoring.dataflow.scheduling import Scheduler, clashes, wish_for
from scoring.dataflow.values import (
    ANYTHING,
    FIRST,
    LAST,
    All,
    DatePattern,
    DateRange,
    Month,
    Outcome,
    Period,
    Person,
    Position,
    Query,
    Weekday,
    Yearless,
)


@function("FindEvents")
def find_events(run: Run, constraint: Query = ANYTHING) -> tuple[Event, ...]:
    run.note_search(constraint)
    found = memory.search(run, constraint)
    run.state.results = found or run.state.results
    return found


@function("FindNumNextEvent")
def find_next_event(run: Run, constraint: Query, number: Position = FIRST) -> Event:
    """Past events count only if the constraint names a day that is over."""
    found = find_events(run, constraint)
    upcoming = tuple(event for event in found if event.start >= run.now)
    days = [when.passed if isinstance(when, Yearless) else when for when in constraint.values("start", "time")]
    over = (times.bounds(All(tuple(days)))[1] or run.today) < run.today
    run.state.results = upcoming or (found if over else ())
    return memory.at_position(run.state.results, number)


@function("FindLastEvent")
def find_last_event(run: Run, constraint: Query) -> Event:
    """The last of the days named. If none are, the last so far."""
    found = find_events(run, constraint)
    dated = "date" in times.facets(All(tuple(constraint.values("start", "time"))))
    past = [] if dated else [event for event in found if event.start < run.now]
    return memory.at_position(past or found, LAST)


@function("RecipientAvailability")
def availability(run: Run, event_constraint: Query, including_me: bool = True) -> Outcome:
    """Only the owner's calendar is known, so without them only the events that the others attend take up time."""
    calendar = run.state.calendar
    if not including_me:
        people = [Query((part,)) for part in event_constraint.parts if Query((part,)).values("attendee")]
        calendar = calendar.holding(each for each in calendar.events if any(meets(each, one) for one in people))
    draft = filled(Event(subject="", start=run.now, end=run.now), event_constraint)
    slots = Scheduler(calendar, run.now, run.spend).slots(wish_for(event_constraint, draft, None))
    free = [replies.when(start, run.today) for start, end in slots if not clashes(calendar, start, end)]
    return Outcome(f"There is time {', '.join(free)}" if free else "There is no free time then.")


@function("take")
def take(items: object, number: Position) -> tuple[Any, ...]:
    return _items(items)[: abs(number.number)]


@function("size")
def count(items: object) -> int:
    return len(_items(items))


def _items(value: object) -> tuple[Any, ...]:
    if isinstance(value, Event):
        return (value,)
    return value if isinstance(value, tuple) else refuse(value, "a list")


@function("allows")
def allows(constraint: Query, event: Event) -> bool:
    return meets(event, constraint)


@function("TimeSinceEvent")
def time_since(run: Run, event: Event) -> Period:
    """Also the time until it, which SMCalFlow asks with the same function."""
    return Period(abs(run.now - event.start))


@function("Add")
def add(*numbers: float) -> float:
    return sum(numbers)


@function("Boolean")
def boolean(value: bool) -> bool:
    return value


@function("EQf")
def equal(first: object, second: object) -> bool:
    first, second = single(first), single(second)
    if isinstance(first, Person | Attendee) or isinstance(second, Person | Attendee):
        names = as_person(first).name, as_person(second).name
        return is_called(*names) or is_called(*reversed(names))
    if isinstance(first, str) and isinstance(second, str):
        return folded(first) == folded(second)
    if isinstance(first, date | time) and isinstance(second, Weekday | Yearless | DateRange | DatePattern):
        return bool(times.windows(as_when(second), as_date(first)))
    if isinstance(first, Month) and isinstance(second, Month):
        return first.number == second.number
    return first == second if type(first) is type(second) else operator.eq(*_comparable(first, second))


def _comparable(first: Any, second: Any) -> tuple[Any, Any]:
    """A date with a time is compared to a date by its date, and to a time of day by its time."""
    pair: list[Any] = [each.meant if isinstance(each, Yearless) else each for each in (single(first), single(second))]
    if all(isinstance(each, datetime) for each in pair):
        return pair[0], pair[1]
    if all(isinstance(each, Period) for each in pair):
        return pair[0].after(DEFAULT_NOW), pair[1].after(DEFAULT_NOW)
    convert: Callable[[Any], Any] = as_number
    if any(isinstance(each, time) for each in pair):
        convert = as_time
    elif any(isinstance(each, date) for each in pair):
        convert = as_date
    return convert(pair[0]), convert(pair[1])


def _ordering(holds: Callable[[Any, Any], bool]) -> Callable[[object, object], bool]:
    def compare(first: object, second: object) -> bool:
        return holds(*_comparable(first, second))

    return compare


for name, holds in COMPARISONS.items():
    function(f"{name}f")(_ordering(holds))


def _response(value: Any) -> str:
    if isinstance(value, str) and value in replies.RESPONSES:
        return value
    return value.response if isinstance(value, Attendee) else as_event(value).response


FIELDS: dict[str, Callable[[Any], Any]] = {
    "start": lambda value: as_event(value).start,
    "end": lambda value: as_event(value).end,
    "duration": lambda value: Period(as_event(value).length),
    "subject": lambda value: as_event(value).subject,
    "location": lambda value: as_event(value).location,
    "showAs": lambda value: as_event(value).status,
    "isAllDay": lambda value: as_event(value).all_day,
    "organizer": lambda value: Person(as_event(value).organizer),
    "responseStatus": _response,
    "response": _response,
    "item": as_event,  # the event that a request made
    "id": as_event,  # an event stands for itself wherever an id is wanted
    "date": as_date,
    "time": as_time,
    "hour": lambda value: as_time(value).hour,
    "minute": lambda value: as_time(value).minute,
    "day": lambda value: as_date(value).day,
    "dayOfWeek": lambda value: Weekday(as_date(value).weekday()),
    "month": lambda value: Month(as_date(value).month, as_date(value).year),
    "year": lambda value: as_date(value).year,
}


def _getter(read: Callable[[Any], Any]) -> Callable[[object], Any]:
    def field(value: object) -> Any:
        """The field of several results is a list, which is an answer too."""
        return tuple(map(read, value)) if isinstance(value, tuple) and len(value) > 1 else read(single(value))

    return field


for name, read in FIELDS.items():
    function(f":{name}")(_getter(read))


@function(":attendees")
def attendees(event: Event) -> tuple[Attendee, ...]:
    return event.attendees
