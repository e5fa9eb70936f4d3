"""Finds the times to propose for a new or changed event."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from itertools import islice

from scoring.dataflow import times
from scoring.dataflow.calendars import Calendar, Event
from scoring.dataflow.fields import folded
from scoring.dataflow.times import LAST_MINUTE, Window
from scoring.dataflow.values import DAY, MINUTE, All, Compare, DatePattern, Not, Period, Query, size

Slot = tuple[datetime, datetime]

OPTIONS = 3
STEP = 30  # minutes between options, and the default length
DEFAULT_LENGTH = Period(timedelta(minutes=STEP))
OPENING, LUNCH, LAST_START = 9 * 60, 12 * 60, 17 * 60 + 30
OVERNIGHT = timedelta(hours=12)  # the longest that an event is taken to last when it is to end past midnight
DAYS_TRIED = 60  # of those that fit, before a clash is accepted


@dataclass(frozen=True)
class Wish:
    start: All
    end: All
    length: Period | None
    usual_length: Period  # for when nothing says how long
    near: date | None  # where to begin looking, if the wish leaves that open
    opening: int


def wish_for(query: Query, event: Event, near: date | None) -> Wish:
    """An event that exists keeps its day, its time of day and its length, unless the query speaks of them."""
    start, end = query.values("start", "time"), query.values("end")
    length = _length(query.values("length"))
    usual = Period(event.length) if event.id else DEFAULT_LENGTH
    said = times.facets(All(tuple(start)))
    if query.values("all_day"):
        start = [*start, time()]
        usual = Period(DAY * max(1, event.length.days))
        if end and "time" not in times.facets(All(tuple(end))) and (last := times.bounds(All(tuple(end)))[1]):
            end = [datetime.combine(last + DAY, time())]
    elif event.all_day and "time" in said and time() not in start:
        usual = DEFAULT_LENGTH
    if event.id:
        near = event.start.date()
        start, end = _keeping(event, query, start, end)
    elif end and not start and not length:  # only the end is known, so the start is just before it
        start, length = [when for when in end if times.facets(when) == {"date"}], usual
    opening = LUNCH if "lunch" in folded(event.subject) else OPENING
    return Wish(All(tuple(start)), All(tuple(end)), length, usual, near, opening)


def _keeping(event: Event, query: Query, start: list[object], end: list[object]) -> tuple[list[object], list[object]]:
    """Add what the event keeps to the constraints on its start and its end."""
    said, said_of_end = times.facets(All(tuple(start))), times.facets(All(tuple(end)))
    if not said and query.values("moved"):
        return [Not(event.start)], end
    counts_back = not said and "time" in said_of_end and (query.values("length") or ends_too_soon(event, end))
    if said_of_end == {"time"} and (counts_back or ("date" not in said and event.length > DAY)):
        end = [*end, (event.end - DAY * event.all_day).date()]
    if counts_back:
        return start, end
    return start + [event.start.date()] * ("date" not in said) + [event.start.time()] * ("time" not in said), end


def ends_too_soon(event: Event, end: list[object]) -> bool:
    """Whether this new end is before the event's start, which must then move. An exact time may be past midnight."""
    limits = [Compare("GT", event.start)]
    if "date" not in times.facets(All(tuple(end))):
        last = times.at_minute(event.end.date(), LAST_MINUTE)
        limits.append(Compare("LE", max(last + MINUTE, event.start + OVERNIGHT) if _is_exact(end) else last))
    return not times.possible([*end, *limits], event.start.date())


def _is_exact(parts: Iterable[object]) -> bool:
    return any(isinstance(part, time) for part in times.split(All(tuple(parts))))


def _length(wishes: list[Period | Compare]) -> Period | None:
    """Longer or shorter is by half an hour."""
    match wishes[-1] if wishes else None:
        case Compare("GT", bound):
            return bound + DEFAULT_LENGTH
        case Compare("LT", bound):
            shorter = bound.months or bound.fixed > DEFAULT_LENGTH.fixed
            return bound + -DEFAULT_LENGTH if shorter else Period(timedelta(minutes=bound.fixed.seconds // 120))
        case Compare(_, length) | (Period() as length):
            return length
    return None


@dataclass(frozen=True)
class Scheduler:
    calendar: Calendar  # without the event that is being moved
    now: datetime
    spend: Callable[[int], None]

    def slots(self, wish: Wish) -> list[Slot]:
        """Up to three: free and still to come if possible, then clashing, then past."""
        if not times.possible(wish.end.parts, self.now.date()):
            return []
        if "time" in times.facets(wish.end) and not _is_exact(wish.start.parts) and (slots := self._by_end(wish)):
            return slots
        days = self._days(wish.start, wish.near)
        exact = all(low == high for _, windows in days for low, high in windows)
        first, last = times.bounds(wish.start)
        if exact and not (first and last):  # "at five" is the next five o'clock, even if that is taken
            return list(islice(self._candidates(wish, days, usual=True, past=False), 1)) or self._best(wish, days)
        return self._best(wish, days)

    def _best(self, wish: Wish, days: list[tuple[date, list[Window]]]) -> list[Slot]:
        for past in (False, True):
            for free, usual in ((True, True), (False, True), (True, False), (False, False)):
                slots = self._candidates(wish, days, usual, past)
                if found := list(islice(filter(self._is_free, slots) if free else slots, OPTIONS)):
                    return found
        return [] if wish.near is None else self.slots(replace(wish, near=None))

    def _by_end(self, wish: Wish) -> list[Slot]:
        """With a loose start, the start gives way to the end before the length does."""
        near = times.bounds(wish.start)[0] or wish.near
        ends = [
            times.at_minute(day, low)
            for day, windows in self._days(wish.end, near)
            for low, high in windows
            if low == high
        ]
        if not ends and not wish.length:  # the end is loose too
            return self.slots(replace(wish, length=wish.usual_length))
        backwards = -(wish.length or wish.usual_length)
        slots = [(backwards.after(end), end) for end in ends]
        slots = [(start, end) for start, end in slots if start < end and times.allows(wish.start, start)]
        return ([slot for slot in slots if slot[0] >= self.now] or slots)[:1]

    def _days(self, when: All, near: date | None) -> list[tuple[date, list[Window]]]:
        today = self.now.date()
        first, last = times.bounds(when)
        if near and any(isinstance(part, DatePattern) for part in when.parts):
            near = times.monday_of(near)  # "move it to Friday" is the Friday of the event's own week
        origin = max(first or near or today, today)
        days = self._open_days(when, origin, last) if not last or origin <= last else []
        if first and first < today:
            days += self._open_days(when, first, min(last or today, today - DAY))
        elif not first and last and last < origin:
            days += self._open_days(when, min(last, today), last)
        return days

    def _open_days(self, when: All, first: date, last: date | None) -> list[tuple[date, list[Window]]]:
        days = []
        cost = size(when)
        for day in times.days_from(first, last):
            self.spend(cost)
            if windows := times.windows(when, day):
                days.append((day, windows))
                if len(days) == DAYS_TRIED:
                    break
        return days

    def _candidates(self, wish: Wish, days: list[tuple[date, list[Window]]], usual: bool, past: bool) -> Iterator[Slot]:
        for day, windows in days:
            for low, high in windows:
                if usual:
                    low, high = _usual_hours(low, high, wish.opening)
                for minute in range(min(high, low + -low % 5), high + 1, STEP):
                    start = times.at_minute(day, minute)
                    self.spend(1)
                    if (past or start >= self.now) and (end := self._end(wish, start)):
                        yield start, end

    def _end(self, wish: Wish, start: datetime) -> datetime | None:
        end = (wish.length or wish.usual_length).after(start)
        self.spend(size(wish.end))
        if times.allows(wish.end, end) and (end > start or not (wish.length or wish.end.parts)):
            return end
        if wish.length:
            return None
        later = All((wish.end, Compare("GT", start), *([] if "time" in times.facets(wish.end) else [end.time()])))
        first, last = times.bounds(later)
        cost = size(later)
        for day in times.days_from(first or start.date(), last):
            self.spend(cost)
            if windows := times.windows(later, day):
                low, high = windows[0]
                # An upper bound that the usual length would overrun cuts the event short.
                return times.at_minute(day, high if times.at_minute(day, high) < end else low)
        return None

    def _is_free(self, slot: Slot) -> bool:
        self.spend(len(self.calendar.events) // 10)
        return not clashes(self.calendar, *slot)


def clashes(calendar: Calendar, start: datetime, end: datetime) -> list[Event]:
    """Events shown as free, and declined ones, leave their time open."""
    overlapping = (event for event in calendar.events if event.overlaps(start, end))
    return [event for event in overlapping if event.status != "Free" and event.response != "Declined"]


def _usual_hours(low: int, high: int, opening: int) -> Window:
    """The part of a window that people would choose: not the small hours, nor the night unless they ask."""
    if high < OPENING:
        return low or max(0, high + 1 - OPTIONS * STEP), high
    low = max(low, opening if opening <= high else OPENING)
    return low, min(high, max(LAST_START, low + OPTIONS * STEP)) if high == LAST_MINUTE else high
