"""Calendars in pages. Each tag takes the engine's objects, or the same as JSON."""

import re
from datetime import date, datetime
from typing import Any

from django import template

from frontend.calendars.weeks import changed_weeks, monday_of, week_of
from scoring.dataflow.calendars import Calendar, Difference

register = template.Library()


@register.inclusion_tag("calendars/weeks.html")
def weeks(calendar: Any, difference: Any, now: datetime | str, only: list[date] | None = None) -> dict[str, Any]:
    """Unless `only` gives their Mondays: the present week, and each in which an event starts or something changed."""
    calendar, difference = Calendar.model_validate(calendar), Difference.model_validate(difference or {})
    today = moment(now).date()
    starts = (today, *(event.start.date() for event in calendar.events))
    mondays = only or sorted({*map(monday_of, starts), *changed_weeks(difference)})
    return {"weeks": [week_of(monday, calendar, difference) for monday in mondays], "today": today}


@register.inclusion_tag("calendars/changes.html")
def changes(difference: Any, proposed: bool = False) -> dict[str, Any]:
    return {"difference": Difference.model_validate(difference or {}), "proposed": proposed}


@register.filter
def is_change(difference: Any) -> bool:
    return bool(Difference.model_validate(difference))


@register.filter
def moment(value: datetime | str) -> datetime:
    return datetime.fromisoformat(value) if isinstance(value, str) else value


@register.filter
def one_line(program: str) -> str:
    """DFEE's files give each argument a line, which would set two programs far out of step."""
    return re.sub(r"(?<=\()\s*\n\s*|(?<!\s)\s+(?=,\s*\n)", "", program).strip()


@register.simple_tag
def given(fields: Any, marks: dict[str, str], name: str) -> object:
    """The mark that a refused form held, or else the one that was kept on going back to the chat."""
    return (fields or {}).get(name, {}).get("value") or marks.get(name)
