"""A week of a calendar, with what a turn changed in it."""

from datetime import date, timedelta
from typing import Literal, NamedTuple

from scoring.dataflow.calendars import Calendar, Difference, Event

Mark = Literal["", "added", "changed", "removed", "moved"]  # the last is the place that an event has left


class Entry(NamedTuple):
    event: Event
    mark: Mark


class Day(NamedTuple):
    date: date
    entries: list[Entry]


def monday_of(day: date) -> date:
    return day - timedelta(day.weekday())


def changed_weeks(difference: Difference) -> list[date]:
    events = [*difference.added, *difference.removed, *(event for change in difference.changed for event in change)]
    return sorted({monday_of(event.start.date()) for event in events})


def week_of(monday: date, calendar: Calendar, difference: Difference) -> list[Day]:
    marks: dict[int, Mark] = {event.id: "added" for event in difference.added}
    marks |= {change.after.id: "changed" for change in difference.changed}
    entries = [Entry(event, marks.get(event.id, "")) for event in calendar.events]
    entries += [Entry(event, "removed") for event in difference.removed]
    entries += [Entry(before, "moved") for before, after in difference.changed if before.start != after.start]
    entries.sort(key=lambda entry: entry.event.start)
    days = [monday + timedelta(offset) for offset in range(min(7, (date.max - monday).days + 1))]
    return [Day(day, [entry for entry in entries if _falls_on(entry.event, day)]) for day in days]


def _falls_on(event: Event, day: date) -> bool:
    """One that ends at midnight is not on the day that then begins."""
    last = (event.end - timedelta(microseconds=1)).date() if event.length else event.end.date()
    return event.start.date() <= day <= last
