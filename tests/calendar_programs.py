"""Small calendars and dialogues for the DataFlow tests. Now is Tuesday 2022-08-23 08:00."""

import json

from scoring.dataflow.calendars import Calendar
from scoring.dataflow.conversation import Conversation


def event(subject, day, start, end, **fields):
    return {"subject": subject, "start": f"2022-{day} {start}:00", "end": f"2022-{day} {end}:00", **fields}


WEEK = [
    event("retro", "08-22", "15:00", "16:00"),
    event("piano lesson", "08-24", "09:30", "10:30", location="Music School"),
    event(
        "Design review",
        "08-24",
        "14:00",
        "15:30",
        organizer="Ines Prado",
        attendees=[{"name": "Kim Lee", "response": "Accepted"}, "Omar"],
    ),
    event("vet", "08-26", "17:00", "17:45"),
    event("piano recital", "09-03", "19:00", "21:00"),
]


def talk(*programs, events=(), auto_confirm=True, **settings):
    """The last turn's execution. Every turn before it must be sound."""
    conversation = Conversation(Calendar.from_json(events or []), auto_confirm=auto_confirm, **settings)
    for program in programs[:-1]:
        assert conversation.run(program).error is None
    return conversation.run(programs[-1])


def ask(*programs, **settings):
    return talk(*programs, auto_confirm=False, **settings)


def line(each):
    end = f"{each.end:%H:%M}" if each.end.date() == each.start.date() else f"{each.end:%m-%d %H:%M}"
    return f"{each.subject} {each.start:%m-%d %H:%M}-{end}"


def lines(execution):
    return [line(each) for each in execution.calendar.events]


def create(*constraints):
    return f"CreateEvent(AND({', '.join(constraints)}))"


SWIM = create("has_subject(swim)", "starts_at(Tomorrow())", "starts_at(NumberPM(10))")
LONGER = "UpdateEvent(refer(Event?()), has_duration(toHours(2)))"
CANCEL_VET = "DeleteEvent(FindEvents(has_subject(vet)))"
DIALOGUES = [
    {
        "id": "swim",
        "turns": [
            {"utterance": "Swim tomorrow at ten at night", "program": SWIM},
            {"utterance": "Make that two hours", "program": LONGER, "temporal": True},
        ],
    },
    {
        "id": "vet",
        "initial_calendar": WEEK[3:4],
        "turns": [
            {"utterance": "What is on Friday?", "program": "FindEvents(starts_at(NextDOW(FRIDAY)))"},
            {"utterance": "Cancel the vet", "program": CANCEL_VET},
        ],
    },
]
# The first is right in other words, the second is missing, and the third finds nothing but changes nothing.
PREDICTIONS = {
    "swim:1": SWIM.replace("NumberPM(10)", "HourMilitary(22)"),
    "vet:1": "FindEvents(starts_at(Today()))",
    "vet:2": CANCEL_VET.replace("(", " (\n"),
}


def saved(path, dialogues=DIALOGUES):
    path.write_text("".join(json.dumps(each) + "\n" for each in dialogues))
    return path
