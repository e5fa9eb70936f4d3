"""The agent's wording. Execution accuracy compares replies, so DFEE's sentences are kept to the letter."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta

from scoring.dataflow.calendars import Event
from scoring.dataflow.values import MONTHS, WEEKDAYS

NOT_FOUND = "No such event found on your calendar."
NO_TIME = "I could not find a matching time. Could you be more specific?"
CANCELED = "OK. Request canceled."
NO_SUGGESTION = "I'm not sure which suggestion you're referring to. Please be explicit"
OUT_OF_SCOPE = "Sorry, I can't handle this type of request."
FOUND = "This is what I could find:"
AMBIGUOUS = "Please retry by giving more specific constrains as I found"  # DFEE's spelling
# DFEE's wording for these is not known.
NOTHING_TO_REVISE = "I'm not sure which request you want to change. Please be explicit"
NO_REFERENT = "I'm not sure what you're referring to. Please be explicit"

RESPONSES = {
    "Accepted": "accepted",
    "Declined": "declined",
    "TentativelyAccepted": "tentatively accepted",
    "None": "not answered",
}


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" + ("" if count == 1 else "s")


def clock(moment: time | datetime) -> str:
    return f"{moment.hour}:{moment.minute:02}"


def day_name(day: date, weekday: bool = False) -> str:
    return f"{WEEKDAYS[day.weekday()]} " * weekday + f"{MONTHS[day.month - 1][:3]} {day.day}"


def near_day(day: date, today: date) -> str | None:
    return {0: "today", 1: "tomorrow"}.get((day - today).days)


def when(moment: datetime, today: date, weekday: bool = False) -> str:
    day = near_day(moment.date(), today) or f"on {day_name(moment, weekday)},"
    return f"{day} at {clock(moment)}"


def length(span: timedelta) -> str:
    total = round(span.total_seconds() / 60)
    if total <= 60:
        return counted(total, "minute")
    parts = (total // 1440, "day"), (total // 60 % 24, "hour"), (total % 60, "minute")
    return " and ".join(counted(count, unit) for count, unit in parts if count)


def event(shown: Event, today: date, weekday: bool = False) -> str:
    return f"{shown.subject} starting {when(shown.start, today, weekday)} lasting {length(shown.length)}"


def events(found: Sequence[Event], today: date) -> str:
    listing = ", ".join(event(each, today) for each in found)
    return listing if len(found) == 1 else f"{len(found)} Events: {listing}."


def ambiguous(found: Sequence[Event], today: date) -> str:
    return f"{AMBIGUOUS} {len(found)} Events: " + ". ".join(event(each, today) for each in found)


def options(drafts: Sequence[Event], today: date) -> str:
    def option(start: datetime) -> str:
        near = near_day(start.date(), today)
        return f"{near.capitalize() if near else day_name(start, weekday=True)} {clock(start)}"

    return "Does one of these work? " + ", ".join(option(draft.start) for draft in drafts)


def proposal(draft: Event, clashes: Sequence[Event], today: date) -> str:
    proposed = event(draft, today, weekday=True)
    if not clashes:
        return f"Does this look right? {proposed}"
    others = ", ".join(event(each, today) for each in clashes)
    return f"This suggestion conflicts with other events: {others},  Would you like to continue with, {proposed}"


def created(made: Event, clashes: Sequence[Event], today: date) -> str:
    others = ", ".join(f"{number}. {event(each, today)}" for number, each in enumerate(clashes, 1))
    warning = f" It conflicts with {counted(len(clashes), 'other event')}: {others}" if clashes else ""
    return f"I've put that on your calendar. {event(made, today)}{warning}"


def updated(changed: Event, today: date) -> str:
    return f"I've updated your event: {event(changed, today, weekday=True)}"


def deletion(target: Event, today: date) -> str:
    return f"Really delete this event? {event(target, today)}"


def deleted(gone: Event, today: date) -> str:
    return f'The event "{gone.subject}" which was supposed to take place {when(gone.start, today)} has been deleted'


def answer(invitation: Event, today: date) -> str:
    comment = f', with the comment "{invitation.comment}"' if invitation.comment else ""
    quietly = "" if invitation.notify else ", without telling the organizer"
    return f"{event(invitation, today)} as {RESPONSES[invitation.response]}{comment}{quietly}"


def joined(lines: Iterable[str]) -> str:
    """A line break is a space after punctuation, and a comma otherwise."""
    text = ""
    for line in lines:
        text += (" " if text[-1] in ".,:;?!" else ", ") + line if text else line
    return text
