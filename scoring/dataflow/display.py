"""Each kind of value as a short text, for the executed graph, for errors and for plain answers."""

from datetime import date, datetime, time

from scoring.dataflow import replies
from scoring.dataflow.calendars import Attendee, Event
from scoring.dataflow.values import (
    MONTHS,
    WEEKDAYS,
    All,
    Compare,
    Cursor,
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
    Room,
    TimeRange,
    Weekday,
    Yearless,
)

_SIGNS = {"GT": ">", "GE": "≥", "LT": "<", "LE": "≤"}


def brief(value: object, most: int = 200) -> str:
    more = isinstance(value, tuple) and len(value) > most  # each item takes a character at least
    text = shown(value[:most] if isinstance(value, tuple) and more else value)
    return text if len(text) <= most else text[: most - 1] + "…"


def shown(value: object) -> str:
    match value:
        case str():
            return value
        case bool():
            return "yes" if value else "no"
        case Has(field, inner):
            return field.replace("_", " ") + ("" if inner is True else f": {shown(inner)}")
        case All(parts) | Query(parts):
            return "; ".join(map(shown, parts)) or "anything"
        case Either(parts):
            return "(" + " or ".join(map(shown, parts)) + ")"
        case Not(part):
            return f"not {shown(part)}"
        case Event():
            end = value.end.time() if value.end.date() == value.start.date() else value.end
            return f"{value.subject}, {shown(value.start)} to {shown(end)}"
        case tuple():
            return " | ".join(map(shown, value)) or "none"
        case Outcome(reply):
            return reply or "waits for its turn"
        case Person(name) | Attendee(name=name):
            return name
        case Kind(name):
            return f"any {name}"
        case Room():
            return "a meeting room"
        case Position(number):
            return "last" if number == -1 else f"number {number}"
        case Role(name, position):
            return shown(position) if position else name
        case Cursor(step, constraint):
            return f"{'next' if step > 0 else 'previous'}: {shown(constraint)}"
    return _time_shown(value)


def _time_shown(value: object) -> str:
    match value:
        case datetime():
            return f"{shown(value.date())} {replies.clock(value)}"
        case date():
            return f"{WEEKDAYS[value.weekday()][:3]} {value.isoformat()}"
        case time():
            return replies.clock(value)
        case Period(fixed, months):
            parts = [replies.counted(months, "month")] * bool(months) + [replies.length(fixed)] * bool(fixed)
            return " and ".join(parts) or "0 minutes"
        case DateRange(first, last) | TimeRange(first, last) | Interval(first, last):
            return f"{shown(first)} to {shown(last)}"
        case Yearless(meant):
            return shown(meant)
        case Compare(operator, bound):
            return f"{_SIGNS[operator]} {shown(bound)}"
        case Weekday(number):
            return WEEKDAYS[number]
        case Month(number, year):
            return f"{MONTHS[number - 1]} {year or ''}".strip()
        case DatePattern(weekdays, day, month, year):
            names = " or ".join(WEEKDAYS[number] for number in sorted(weekdays or ()))
            return " ".join(
                str(part) for part in (names, month and MONTHS[month - 1], day and f"day {day}", year) if part
            )
    return str(value)
