"""What programs compute with, beside Python's dates, times, numbers and text."""

from calendar import monthrange
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any, Literal, TypeVar

from scoring.dataflow.calendars import Event

Dated = TypeVar("Dated", date, datetime)
Operator = Literal["GT", "GE", "LT", "LE"]

# Not from the standard library, whose names follow the locale.
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
DAY = timedelta(days=1)
MINUTE = timedelta(minutes=1)


@dataclass(frozen=True)
class Period:
    """A length of time. Months stand apart, because they differ in length."""

    fixed: timedelta = timedelta()
    months: int = 0

    def __add__(self, other: "Period") -> "Period":
        return Period(self.fixed + other.fixed, self.months + other.months)

    def __neg__(self) -> "Period":
        return Period(-self.fixed, -self.months)

    def after(self, moment: Dated) -> Dated:
        """A month after January 31 is the last day of February."""
        if self.months:
            year, month = divmod(moment.year * 12 + moment.month - 1 + self.months, 12)
            moment = moment.replace(year, month + 1, min(moment.day, monthrange(year, month + 1)[1]))
        return moment + self.fixed


@dataclass(frozen=True)
class Weekday:
    number: int  # Monday is 0


@dataclass(frozen=True)
class Month:
    number: int
    year: int | None = None


@dataclass(frozen=True)
class DateRange:
    """Like the two ranges below, it includes both of its ends."""

    first: date
    last: date


@dataclass(frozen=True)
class TimeRange:
    """Part of any day. It runs over midnight if `last` is before `first`."""

    first: time
    last: time


@dataclass(frozen=True)
class Interval:
    first: datetime
    last: datetime


@dataclass(frozen=True)
class Yearless:
    """A date, month or season said without its year. A new event goes to the one `meant`; a search looks at both."""

    meant: date | DateRange
    passed: date | DateRange


@dataclass(frozen=True)
class DatePattern:
    """The dates that have all of the given parts."""

    weekdays: frozenset[int] | None = None
    day: int | None = None
    month: int | None = None
    year: int | None = None


@dataclass(frozen=True)
class Compare:
    operator: Operator
    bound: Any  # a time or a range of any kind, or a Period


@dataclass(frozen=True)
class Kind:
    """The constraint that every value of a type meets: `Date?()`."""

    name: str


@dataclass(frozen=True)
class Has:
    """A constraint on one field of an event. The field "time" is any moment while the event lasts."""

    field: str
    value: Any


@dataclass(frozen=True)
class All:
    parts: tuple[Any, ...]


@dataclass(frozen=True)
class Either:
    parts: tuple[Any, ...]


@dataclass(frozen=True)
class Not:
    part: Any


@dataclass(frozen=True)
class Query:
    """The constraints that an event meets, or is to meet."""

    parts: tuple[Has | Not | Either, ...] = ()

    def values(self, *fields: str) -> list[Any]:
        return [part.value for part in self.parts if isinstance(part, Has) and part.field in fields]


@dataclass(frozen=True)
class Person:
    name: str


@dataclass(frozen=True)
class Room:
    """A request for any meeting room."""


@dataclass(frozen=True)
class Position:
    """A place in a list: 1 is the first, and -1 the last."""

    number: int


@dataclass(frozen=True)
class Role:
    """Which part of an earlier result `refer` is to take."""

    name: str = ""
    position: Position | None = None


@dataclass(frozen=True)
class Cursor:
    """A move from the result last spoken of to its neighbour."""

    step: int
    constraint: Any


@dataclass(frozen=True)
class Outcome:
    """What came of a request."""

    reply: str
    event: Event | None = None
    asks: bool = False  # the reply is a question that waits for its answer


ANYTHING = Query()
FIRST, LAST = Position(1), Position(-1)


def size(value: object) -> int:
    """How many parts a constraint has."""
    match value:
        case All(parts) | Either(parts) | Query(parts):
            return 1 + sum(map(size, parts))
        case Not(part) | Has(_, part):
            return 1 + size(part)
    return 1
