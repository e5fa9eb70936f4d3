"""Constraints on events, their combinations, and comparisons."""

from collections.abc import Callable
from datetime import date, datetime, time
from typing import get_args

from scoring.dataflow.arguments import People, as_date, as_period, as_text, as_when, refuse, single
from scoring.dataflow.calendars import Event, Response, Status
from scoring.dataflow.engine import Run
from scoring.dataflow.errors import Stop
from scoring.dataflow.functions.people import with_attendee
from scoring.dataflow.registry import constant, function
from scoring.dataflow.times import When, monday_of, split
from scoring.dataflow.values import (
    DAY,
    MINUTE,
    All,
    Compare,
    DatePattern,
    DateRange,
    Either,
    Has,
    Interval,
    Kind,
    Not,
    Operator,
    Period,
    Query,
    Room,
    TimeRange,
    Yearless,
)

constant("is_allDay", Has("all_day", True))
constant("is_oneOnOne", Has("one_on_one", True))
constant("roomRequest", Room())
constant("Duration?", Kind("Duration"))


@function("AND")
def both(run: Run, *constraints: object) -> All:
    """SMCalFlow writes "make it Friday instead" as the old date and a weekday, which means that week's Friday."""
    said = {part: _only_time(part) for part in constraints if isinstance(part, Has) and part.field in ("start", "time")}
    days = [part for part, when in said.items() if type(when) is date]
    weekdays = [
        when.weekdays for when in said.values() if isinstance(when, DatePattern) and when == DatePattern(when.weekdays)
    ]
    if len(days) == len(weekdays) == 1 and weekdays[0] and len(weekdays[0]) == 1:
        old = as_date(said[days[0]])
        new = monday_of(old) + DAY * min(weekdays[0])
        new += 7 * DAY * (new < run.today <= old)
        return All(tuple(Has(days[0].field, new) if part == days[0] else part for part in constraints))
    return All(constraints)


def _only_time(constraint: Has) -> object:
    parts = list(split(constraint.value))
    return parts[0] if len(parts) == 1 else None


@function("OR")
def either(*constraints: object) -> Either:
    return Either(constraints)


@function("NOT")
def negated(constraint: object) -> Not:
    return Not(constraint)


@function("Event?")
def event_with(
    subject: str | None = None,
    start: When | None = None,
    end: When | None = None,
    duration: Period | None = None,
    location: str | None = None,
    attendees: People | None = None,
    show_as: Status | None = None,
) -> object:
    given = {
        "subject": subject,
        "start": start,
        "end": end,
        "length": duration,
        "location": location,
        "status": show_as,
    }
    parts = [Has(field, value) for field, value in given.items() if value is not None]
    people = [with_attendee(attendees)] if attendees else []
    return All((*parts, *people)) if parts or people else Kind("Event")


@function("has_subject")
def has_subject(subject: str) -> Has:
    return Has("subject", subject)


@function("avoid_subject")
def avoid_subject(subject: str) -> Not:
    return Not(has_subject(subject))


@function("starts_at")
def starts_at(*when: When) -> Has:
    return Has("start", All(when))


@function("ends_at")
def ends_at(*when: When) -> Has:
    return Has("end", All(when))


@function("at_time")
def at_time(*when: When) -> Has:
    return Has("time", All(when))


@function("avoid_start")
def avoid_start(when: When) -> Has:
    return Has("start", Not(when))


@function("spans_time")
def spans_time(when: object) -> All:
    """From the beginning of a day or a range to its end."""
    match when := as_when(when):
        case Yearless(meant):
            return spans_time(meant)
        case DateRange(first, last):
            return All((Has("all_day", True), Has("start", first), Has("end", datetime.combine(last + DAY, time()))))
        case TimeRange(first, last) | Interval(first, last):
            return All((Has("start", first), Has("end", _range_end(last))))
    return All((Has("all_day", True), Has("start", when)))


def _range_end(last: time | datetime) -> time | datetime:
    """A range that stops short of its end, as the afternoon does at 16:59, is followed up to it."""
    moment = last if isinstance(last, datetime) else datetime.combine(date.min, last)
    moment += MINUTE * (moment.minute % 5 == 4)
    return moment if isinstance(last, datetime) else moment.time()


@function("has_duration")
def has_duration(length: object) -> Has:
    bound = as_period(length.bound if isinstance(length, Compare) else length)
    return Has("length", length if isinstance(length, Compare) else bound)


@function("at_location")
def at_location(place: object) -> Has:
    if place == "":  # taken from an event that has none
        raise Stop("That event has no location.")
    return Has("location", place if isinstance(place, Room) else as_text(place))


@function("avoid_location")
def avoid_location(place: object) -> Not:
    return Not(at_location(place))


@function("has_status")
def has_status(status: Status) -> Has:
    return Has("status", status)


@function("ShowAsStatus")
def show_as_status(status: Status) -> str:
    return status


@function("ResponseStatusType")
def response_type(response: Response) -> str:
    return response


@function("RespondComment")
def respond_comment(comment: str) -> Has:
    return Has("comment", comment)


@function("RespondShouldSend")
def respond_should_send(send: bool) -> Has:
    return Has("notify", send)


@function("has_id")
def has_id(event: Event) -> Has:
    return Has("id", event.id)


@function("avoid_id")
def avoid_id(event: Event) -> Not:
    return Not(has_id(event))


@function("EventRescheduled")
def rescheduled(event: Query) -> Query:
    """Any other time than the present one."""
    return Query((*event.parts, Has("moved", True)))


def _comparison(operator: Operator) -> Callable[[object], Compare]:
    def compare(bound: object) -> Compare:
        bound = single(bound)
        if isinstance(bound, Event):  # after an event is from its end, and before it is up to its start
            return Compare("GE", bound.end) if operator.startswith("G") else Compare(operator, bound.start)
        bound = bound.meant if isinstance(bound, Yearless) else bound
        if not isinstance(bound, date | time | DateRange | TimeRange | Interval | Period):
            refuse(bound, "a date, a time, a length of time or an event")
        return Compare(operator, bound)

    return compare


for operator in get_args(Operator):
    function(operator)(_comparison(operator))
