"""What a constraint on time means: on each day it allows some windows of minutes."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from functools import reduce
from typing import NewType

from scoring.dataflow.values import (
    All,
    Compare,
    DatePattern,
    DateRange,
    Either,
    Interval,
    Not,
    TimeRange,
    Yearless,
)

# Any of the values that `windows` takes. Functions ask for one by this name.
When = NewType("When", object)
Window = tuple[int, int]  # its first and last minute of the day
LAST_MINUTE = 24 * 60 - 1
WHOLE_DAY = [(0, LAST_MINUTE)]
HORIZON = 400  # days: how far to look for a day that fits


def minute_of(moment: time | datetime) -> int:
    return moment.hour * 60 + moment.minute


def at_minute(day: date, minute: int) -> datetime:
    return datetime.combine(day, time(*divmod(minute, 60)))


def monday_of(day: date) -> date:
    return day - timedelta(day.weekday())


def days_from(first: date, last: date | None = None) -> Iterator[date]:
    count = min(HORIZON, ((last or date.max) - first).days + 1)
    return (first + timedelta(offset) for offset in range(count))


def windows(when: object, day: date) -> list[Window]:
    """In order and apart from each other."""
    match when:
        case datetime():
            return windows(when.time(), day) if when.date() == day else []
        case date():
            return WHOLE_DAY if when == day else []
        case time():
            return [(minute_of(when), minute_of(when))]
        case All(parts):
            allowed = WHOLE_DAY
            for part in parts:
                allowed = allowed and _shared(allowed, windows(part, day))
            return allowed
        case DateRange(first, last):
            return WHOLE_DAY if first <= day <= last else []
        case TimeRange(first, last):
            low, high = minute_of(first), minute_of(last)
            return [(low, high)] if low <= high else [(0, high), (low, LAST_MINUTE)]
        case Interval(first, last):
            return windows(All((Compare("GE", first), Compare("LE", last))), day)
        case Yearless(meant, passed):
            return windows(meant, day) or windows(passed, day)
        case DatePattern(weekdays, number, month, year):
            fits = number in (None, day.day) and month in (None, day.month) and year in (None, day.year)
            return WHOLE_DAY if fits and (weekdays is None or day.weekday() in weekdays) else []
        case Compare():
            return _compared(when, day)
        case Either(parts):
            return _outside(reduce(_shared, (_outside(windows(part, day)) for part in parts), WHOLE_DAY))
        case Not(part):
            return _outside(windows(part, day))
    raise TypeError(f"Not a time: {when!r}")


def allows(when: object, moment: datetime) -> bool:
    minute = minute_of(moment)
    return any(low <= minute <= high for low, high in windows(when, moment.date()))


def touches(when: object, start: datetime, end: datetime) -> bool:
    """Whether any minute from `start` up to `end` is allowed."""
    last = max(start, end - timedelta(seconds=1)) if end > start else start
    during = All((when, Interval(start, last)))
    return any(windows(during, day) for day in days_from(*_known_bounds(during)))


def bounds(when: object) -> tuple[date | None, date | None]:
    """No day before the first or after the second is allowed. None is no bound."""
    match when:
        case datetime():
            return when.date(), when.date()
        case date():
            return when, when
        case DateRange(first, last) | Interval(first, last):
            return bounds(first)[0], bounds(last)[1]
        case Yearless(meant, passed):
            return bounds(Either((meant, passed)))
        case DatePattern(year=int(year)):
            return date(year, 1, 1), date(year, 12, 31)
        case Compare(operator, _):
            day = bounds(_edge(when))[0]
            return (day, None) if operator.startswith("G") else (None, day)
        case All(parts):
            both = [bounds(part) for part in parts]
            firsts, lasts = [first for first, _ in both if first], [last for _, last in both if last]
            return max(firsts, default=None), min(lasts, default=None)
        case Either(parts):
            both = [bounds(part) for part in parts]
            earliest = min(first or date.min for first, _ in both)
            latest = max(last or date.max for _, last in both)
            return (None if earliest == date.min else earliest), (None if latest == date.max else latest)
    return None, None


def facets(when: object) -> set[str]:
    """Which of "date" and "time" the constraint speaks of."""
    match when:
        case datetime() | Interval():
            return {"date", "time"}
        case time() | TimeRange():
            return {"time"}
        case All(parts) | Either(parts):
            return {facet for part in parts for facet in facets(part)}
        case Not(inner) | Compare(_, inner):
            return facets(inner)
    return {"date"}


def split(when: object) -> Iterator[object]:
    """The smallest constraints that together say the same, so that revision can drop one and keep another."""
    if isinstance(when, All):
        for part in when.parts:
            yield from split(part)
    elif isinstance(when, datetime):
        yield from (when.date(), when.time())
    else:
        yield when


def possible(parts: Iterable[object], today: date) -> bool:
    when = All(tuple(parts))
    first, last = bounds(when)
    return any(windows(when, day) for day in days_from(first or min(today, last or today), last))


def _known_bounds(when: object) -> tuple[date, date]:
    first, last = bounds(when)
    return first or date.min, last or date.max


def _edge(compare: Compare) -> date | time:
    """After a range is after its end, and before it is before its start."""
    bound = compare.bound
    if isinstance(bound, DateRange | TimeRange | Interval):
        return bound.last if compare.operator in ("GT", "LE") else bound.first
    return bound


def _compared(compare: Compare, day: date) -> list[Window]:
    edge, later, strict = _edge(compare), compare.operator.startswith("G"), compare.operator.endswith("T")
    if isinstance(edge, date) and (edge_day := _known_bounds(edge)[0]) != day:
        return WHOLE_DAY if (day > edge_day) == later else []
    if not isinstance(edge, time | datetime):
        return [] if strict else WHOLE_DAY
    low, high = (minute_of(edge) + strict, LAST_MINUTE) if later else (0, minute_of(edge) - strict)
    return [(low, high)] if low <= high else []


def _shared(first: list[Window], second: list[Window]) -> list[Window]:
    return [(max(a, c), min(b, d)) for a, b in first for c, d in second if a <= d and c <= b]


def _outside(inside: list[Window]) -> list[Window]:
    lows = [0, *(high + 1 for _, high in inside)]
    highs = [*(low - 1 for low, _ in inside), LAST_MINUTE]
    return [(low, high) for low, high in zip(lows, highs, strict=True) if low <= high]
