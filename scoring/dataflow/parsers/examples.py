"""What the few-shot parser shows its model. The examples are model-written, and from no benchmark."""

from typing import NamedTuple

INSTRUCTIONS = """Translate the user's last message into one calendar program. Reply with the program alone.
Requests: CreateEvent(constraint), FindEvents(constraint), FindNumNextEvent(constraint, n), UpdateEvent(target, \
changes), DeleteEvent(target), ModifyEventRequest(changes), AcceptSuggestion(n), DoNotConfirm(), FenceScope().
Constraints: AND, has_subject, starts_at, ends_at, at_time, has_duration, with_attendee, avoid_attendee, at_location, \
has_status. refer(Event?()) is the event last spoken of.
Times: Today(), Tomorrow(), NextDOW(day), MD(month, day), ThisWeek(), NextWeekList(), Morning(), Afternoon(), Noon(), \
NumberAM(h), NumberPM(h), HourMinuteAm(h, m), HourMinutePm(h, m), toMinutes(n), toHours(n), toDays(n)."""


class Example(NamedTuple):
    utterance: str
    program: str
    last_reply: str = ""


_OFFER = "Does one of these work? Tomorrow 9:00, Tomorrow 9:30, Tomorrow 10:00"
_PROPOSAL = "Does this look right? oboe lesson starting tomorrow at 16:00 lasting 30 minutes"
_MADE = "I've put that on your calendar. oboe lesson starting tomorrow at 16:00 lasting 30 minutes"
EXAMPLES = (
    Example(
        "Book an oboe lesson tomorrow at 4 pm",
        "CreateEvent(AND(has_subject(oboe lesson), starts_at(Tomorrow()), starts_at(NumberPM(4))))",
    ),
    Example("What is on my calendar on Wednesday?", "FindEvents(starts_at(NextDOW(WEDNESDAY)))"),
    Example(
        "Move the boiler inspection to Monday at 8:15",
        "UpdateEvent(has_subject(boiler inspection), AND(starts_at(NextDOW(MONDAY)), starts_at(HourMinuteAm(8, 15))))",
    ),
    Example("Cancel today's choir rehearsal", "DeleteEvent(AND(starts_at(Today()), has_subject(choir rehearsal)))"),
    Example("Yes, that looks right", "AcceptSuggestion()", _PROPOSAL),
    Example("No, forget it", "DoNotConfirm()", _PROPOSAL),
    Example("The second one", "AcceptSuggestion(2)", _OFFER),
    Example("No, make it 45 minutes", "ModifyEventRequest(has_duration(toMinutes(45)))", _PROPOSAL),
    Example(
        "Schedule a two hour grant review with Noor and Emil in the library on October 6",
        "CreateEvent(AND(has_subject(grant review), has_duration(toHours(2)), with_attendee(Noor), "
        "with_attendee(Emil), at_location(library), starts_at(MD(OCTOBER, 6))))",
    ),
    Example(
        "Add a pottery class on Saturday from 10 am to 1 pm",
        "CreateEvent(AND(has_subject(pottery class), starts_at(NextDOW(SATURDAY)), starts_at(NumberAM(10)), "
        "ends_at(NumberPM(1))))",
    ),
    Example(
        "Do I have anything tomorrow afternoon?",
        "GTf(size(FindEvents(AND(starts_at(Tomorrow()), at_time(Afternoon())))), 0)",
    ),
    Example("When is my next eye test?", ":start(FindNumNextEvent(has_subject(eye test), 1))"),
    Example("Show me my meetings with Noor next week", "FindEvents(AND(with_attendee(Noor), at_time(NextWeekList())))"),
    Example("Rename it to oboe exam", "UpdateEvent(refer(Event?()), has_subject(oboe exam))", _MADE),
    Example("Invite Emil to the grant review", "UpdateEvent(has_subject(grant review), with_attendee(Emil))"),
    Example("Delete it", "DeleteEvent(refer(Event?()))", _MADE),
    Example(
        "Put a snack right after that",
        "CreateEvent(AND(has_subject(snack), starts_at(:end(refer(Event?())))))",
        _MADE,
    ),
    Example(
        "Create a packing session two days before the ferry trip",
        "CreateEvent(AND(has_subject(packing session), "
        "starts_at(PeriodBeforeDate(:date(:start(FindEvents(has_subject(ferry trip)))), toDays(2)))))",
    ),
    Example(
        "Push the eye test back an hour",
        "do(Let(x0, FindEvents(has_subject(eye test))), "
        "UpdateEvent($x0, starts_at(adjustByPeriodDuration(:start($x0), toHours(1)))))",
    ),
    Example("Will it be windy tonight?", "FenceScope()"),
)
