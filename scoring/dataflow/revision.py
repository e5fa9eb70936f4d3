"""Merges changes into an earlier request, and discards the older constraints that they contradict."""

from datetime import date, time

from scoring.dataflow import times
from scoring.dataflow.calendars import Event
from scoring.dataflow.fields import is_called
from scoring.dataflow.scheduling import ends_too_soon
from scoring.dataflow.values import DAY, All, Compare, DatePattern, Has, Not, Period, Person, Query, Room

_WHEN = ("start", "time")
_PEOPLE = ("attendee", "optional")


def merged(old: Query, new: Query, today: date, *, clobber: bool = False) -> Query:
    """With `clobber`, the people named replace the earlier ones, where otherwise they join them."""
    kept = [part for part in old.parts if _survives(part, new, clobber)]
    for fields in (_WHEN, ("end",)):
        older = [part for part in kept if isinstance(part, Has) and part.field in fields]
        dropped = _contradicted(older, new.values(*fields), today)
        kept = [part for part in kept if part not in dropped]
    return Query(tuple(dict.fromkeys([*kept, *new.parts])))


def merged_draft(old: Query, new: Query, draft: Event | None, today: date, *, clobber: bool = False) -> Query:
    """For an event to be made or changed, where any two of its start, end and length fix the third.

    `draft` is what the old query proposed.
    """
    start, end, length = _speaks_of(new, *_WHEN), _speaks_of(new, "end"), bool(new.values("length"))
    had_start, had_end = _speaks_of(old, *_WHEN), _speaks_of(old, "end")
    if new.values("all_day"):
        old = _without(old, "end", "length")
        old = Query(tuple(part for part in old.parts if not _is_time_of_day(part)))
        if draft and "date" not in start:
            old = _without(old, *_WHEN, adding=Has("start", draft.start.date()))
    elif "time" in start | end and old.values("all_day"):
        last_day = (
            Has("end", (draft.end - DAY).date()) if draft and draft.length > DAY and "date" not in start else None
        )
        old = _without(old, "all_day", "end", "length", adding=last_day)
    elif draft and "time" in end and not start and ends_too_soon(draft, new.values("end")):
        old = _without(old, *_WHEN, adding=Has("end", draft.end.date()))
        old = _without(old, adding=Has("length", Period(draft.length)))
    elif end and not length and "time" in start | had_start:
        old = _without(old, "length")
    elif length and not end and "time" in start | had_start:
        old = _without(old, "end")
    elif start and had_end and not end and not length:
        if draft and start == {"time"} and _starts_before(new, draft):
            old = _without(old, "end", "length", adding=Has("end", draft.end))
        else:
            old = _without(old, "end", adding=Has("length", Period(draft.length)) if draft else None)
    if draft and start == {"time"} and not times.bounds(All(tuple(old.values(*_WHEN))))[1]:
        old = Query((*old.parts, Has("start", Compare("GE", draft.start.date()))))
    return merged(old, new, today, clobber=clobber)


def pinned(query: Query, option: Event) -> Query:
    """The query once the user has picked one of its options."""
    start = Has("start", option.start.date()), Has("start", option.start.time())
    return Query((*_without(query, *_WHEN, "moved").parts, *start[: 1 if query.values("all_day") else 2]))


def _survives(part: object, new: Query, clobber: bool) -> bool:
    match part:
        case Has("start" | "time" | "end"):
            return True
        case Has("attendee" | "optional", person):
            named = any(_same(person, each) for each in new.values(*_PEOPLE) + _avoided(new, "attendee"))
            return not named and not (clobber and new.values(*_PEOPLE))
        case Not(Has("attendee", person)):
            return not any(_same(person, each) for each in new.values(*_PEOPLE))
        case Has("location", place):  # a room and the place where it is go together
            rivals = [each for each in new.values("location") if isinstance(each, Room) == isinstance(place, Room)]
            return not rivals and place not in _avoided(new, "location")
        case Has(field, value):
            return not new.values(field) and value not in _avoided(new, field)
        case Not(Has(field, value)):
            return value not in new.values(field)
    return not _fields(part) & _fields(new)


def _contradicted(older: list[Has], newer: list[object], today: date) -> list[Has]:
    """A plain date or time replaces the older ones. A weekday, a comparison or a negation narrows them if it can."""
    if not newer:
        return []
    plain = [when for when in newer if not isinstance(when, DatePattern | Compare | Not)]
    replaced = times.facets(All(tuple(plain)))
    standing, dropped = list(newer), []
    for part in reversed(older):
        facets = times.facets(part.value)
        if facets <= replaced or "date" in facets & replaced or not times.possible([*standing, part.value], today):
            dropped.append(part)
        else:
            standing.append(part.value)
    return dropped


def _speaks_of(query: Query, *fields: str) -> set[str]:
    return times.facets(All(tuple(query.values(*fields))))


def _starts_before(new: Query, draft: Event) -> bool:
    """Whether the new time of day still leaves the draft's end standing."""
    said = [when for when in new.values(*_WHEN) if isinstance(when, time)]
    return bool(said) and times.at_minute(draft.start.date(), times.minute_of(said[0])) < draft.end


def _is_time_of_day(part: object) -> bool:
    return isinstance(part, Has) and part.field in _WHEN and times.facets(part.value) == {"time"}


def _without(query: Query, *fields: str, adding: Has | None = None) -> Query:
    gone = {*fields, adding.field} if adding else set(fields)
    kept = [part for part in query.parts if not (isinstance(part, Has) and part.field in gone)]
    return Query((*kept, adding) if adding else tuple(kept))


def _avoided(query: Query, field: str) -> list[object]:
    return Query(tuple(part.part for part in query.parts if isinstance(part, Not))).values(field)


def _same(first: object, second: object) -> bool:
    if isinstance(first, Person) and isinstance(second, Person):
        return is_called(first.name, second.name) or is_called(second.name, first.name)
    return first == second


def _fields(constraint: object) -> set[str]:
    if isinstance(constraint, Has):
        return {constraint.field}
    parts = [constraint.part] if isinstance(constraint, Not) else getattr(constraint, "parts", ())
    return {field for part in parts for field in _fields(part)}
