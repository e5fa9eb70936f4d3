"""Turns a value into the type that a function's annotation asks for."""

import math
from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime, time, timedelta
from typing import Any, NewType, NoReturn, get_args

from scoring.dataflow import replies, times
from scoring.dataflow.calendars import Attendee, Event, Response, Status
from scoring.dataflow.display import brief
from scoring.dataflow.errors import ProgramError, Stop
from scoring.dataflow.times import When
from scoring.dataflow.values import (
    MINUTE,
    MONTHS,
    WEEKDAYS,
    All,
    Compare,
    DatePattern,
    DateRange,
    Either,
    Has,
    Interval,
    Kind,
    Month,
    Not,
    Outcome,
    Period,
    Person,
    Position,
    Query,
    Role,
    TimeRange,
    Weekday,
    Yearless,
)

People = NewType("People", tuple[Person | Kind, ...])


class Several(Exception):
    """One value was needed, but a search gave several."""


def refuse(value: object, wanted: str) -> NoReturn:
    raise ProgramError("argument", f"Expected {wanted}, but got {brief(value, 60)!r}.")


def single(value: Any) -> Any:
    """A list stands for its only item, and a request for its event."""
    if isinstance(value, Outcome) and value.event:
        return value.event
    if not isinstance(value, tuple):
        return value
    if len(value) > 1:
        raise Several(value)
    if not value:
        raise Stop(replies.NOT_FOUND)
    return value[0]


def as_number(value: Any) -> float:
    try:
        if isinstance(value, str | int | float) and math.isfinite(number := float(value)):
            return number
    except ValueError:
        pass
    refuse(value, "a number")


def as_whole(value: Any) -> int:
    number = as_number(single(value))
    return int(number) if number.is_integer() else refuse(value, "a whole number")


def as_text(value: Any) -> str:
    value = single(value)
    return " ".join(value.split()) if isinstance(value, str) and value.strip() else refuse(value, "some text")


def as_flag(value: Any) -> bool:
    return value if isinstance(value, bool) else one_of(value, ("true", "false")) == "true"


def one_of(value: Any, names: Iterable[str]) -> Any:
    """Case, spaces and underscores don't matter."""
    known = {name.lower(): name for name in names}
    said = "".join(value.lower().replace("_", " ").split()) if isinstance(value, str) else ""
    return known.get(said) or refuse(value, "one of " + ", ".join(known.values()))


def as_date(value: Any) -> date:
    match value := single(value):
        case datetime():
            return value.date()
        case date():
            return value
        case Yearless(date() as meant):
            return meant
        case Event():
            return value.start.date()
    refuse(value, "a date")


def as_time(value: Any) -> time:
    match value := single(value):
        case time():
            return value
        case datetime():
            return value.time()
        case TimeRange(first):
            return first
    refuse(value, "a time of day")


def as_datetime(value: Any) -> datetime:
    value = single(value)
    if isinstance(value, Event):
        return value.start
    if isinstance(value, date | Yearless) and not isinstance(value, datetime):
        return datetime.combine(as_date(value), time())
    return value if isinstance(value, datetime) else refuse(value, "a date with a time")


def as_days(value: Any) -> DateRange:
    value = value.meant if isinstance(value, Yearless) else single(value)
    if isinstance(value, date):
        return DateRange(as_date(value), as_date(value))
    return value if isinstance(value, DateRange) else refuse(value, "a date or a range of dates")


def as_period(value: Any) -> Period:
    value = single(value)
    return value if isinstance(value, Period) else refuse(value, "a length of time")


def as_weekday(value: Any) -> Weekday:
    value = single(value)
    return value if isinstance(value, Weekday) else Weekday(WEEKDAYS.index(one_of(value, WEEKDAYS)))


def as_month(value: Any) -> Month:
    if isinstance(value := single(value), Month):
        return value
    if isinstance(value, int | float) or (isinstance(value, str) and value[:1].isdigit()):
        return Month(number) if 1 <= (number := as_whole(value)) <= 12 else refuse(value, "a month from 1 to 12")
    return Month(MONTHS.index(one_of(value, MONTHS)) + 1)


def as_position(value: Any) -> Position:
    if isinstance(value, Position):
        return value
    return Position(number) if (number := as_whole(value)) > 0 else refuse(value, "a position from 1")


def as_role(value: Any) -> Role:
    if isinstance(value, Position):
        return Role(position=value)
    return value if isinstance(value, Role) else Role(as_text(value))


def as_event(value: Any) -> Event:
    value = single(value)
    return value if isinstance(value, Event) else refuse(value, "an event")


def as_when(value: Any) -> Any:
    match value := single(value):
        case date() | time() | DateRange() | TimeRange() | Interval() | Yearless() | DatePattern():
            return value
        case Compare(_, bound) if not isinstance(bound, Period):
            return value
        case All(parts) | Either(parts):
            return type(value)(tuple(map(as_when, parts)))
        case Not(part):
            return Not(as_when(part))
        case Weekday(number):
            return DatePattern(weekdays=frozenset([number]))
        case Month(number, year):
            return DatePattern(month=number, year=year)
        case Kind("Date" | "Time" | "DateTime"):
            return All(())
        case Event():
            return Interval(value.start, value.end - min(MINUTE, max(value.length, timedelta())))
    refuse(value, "a date, a time or a constraint on them")


def as_people(value: Any) -> tuple[Any, ...]:
    match value:
        case tuple() as parts:
            return tuple(person for part in parts for person in as_people(part))
        case All(parts):
            return as_people(parts)
        case Has("attendee", person):
            return (person,)
        case Person() | Kind("Recipient"):
            return (value,)
        case Attendee(name=name) | (str() as name):
            return (Person(as_text(name)),)
    refuse(value, "a person")


def as_person(value: Any) -> Person:
    person = single(as_people(value))
    return person if isinstance(person, Person) else refuse(value, "a person")


def as_query(value: Any) -> Query:
    return Query(tuple(_constraints(value)))


def _constraints(value: Any) -> Iterator[Has | Not | Either]:
    match value:
        case Has("start" | "end" | "time" as field, when):
            yield from (Has(field, part) for part in times.split(when))
        case Has() | Not(Has()):
            yield value
        case All(parts) | Query(parts):
            for part in parts:
                yield from _constraints(part)
        case Either(parts):
            yield _either([as_query(part) for part in parts])
        case Not(part):
            yield Not(as_query(part))
        case Event() | Outcome(event=Event()) | tuple():
            yield Has("id", as_event(value).id)
        case str() if value in get_args(Response):
            yield Has("response", value)
        case Kind("Event"):
            pass
        case _:
            refuse(value, "a constraint on events, such as has_subject(…) or starts_at(…)")


def _either(options: list[Query]) -> Has | Either:
    """A choice between times becomes one constraint, which the scheduler can meet."""
    for field in ("start", "end", "time"):
        if all(len(option.values(field)) == len(option.parts) for option in options):
            return Has(field, Either(tuple(All(tuple(option.values(field))) for option in options)))
    return Either(tuple(options))


CONVERTERS: dict[Any, Callable[[Any], Any]] = {
    object: lambda value: value,
    float: lambda value: as_number(single(value)),
    int: as_whole,
    str: as_text,
    bool: as_flag,
    date: as_date,
    time: as_time,
    datetime: as_datetime,
    DateRange: as_days,
    Period: as_period,
    Weekday: as_weekday,
    Month: as_month,
    Position: as_position,
    Role: as_role,
    Event: as_event,
    When: as_when,
    People: as_people,
    Person: as_person,
    Query: as_query,
    Status: lambda value: one_of(value, get_args(Status)),
    Response: lambda value: one_of(value, get_args(Response)),
}
CONVERTERS |= {wanted | None: convert for wanted, convert in CONVERTERS.items()}
