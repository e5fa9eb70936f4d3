"""Attendees, their answers, and who works for whom."""

from scoring.dataflow.arguments import People, one_of, refuse
from scoring.dataflow.calendars import ME, Attendee, Event, Response
from scoring.dataflow.engine import Run
from scoring.dataflow.errors import Stop
from scoring.dataflow.fields import is_called
from scoring.dataflow.registry import constant, function
from scoring.dataflow.values import All, Either, Has, Kind, Not, Person

constant("CurrentUser", Person(ME))


@function("Recipient?", "RecipientWithNameLike")
def recipient(name: Person | None = None) -> Person | Kind:
    return name or Kind("Recipient")


@function("LIKE")
def like(text: str) -> str:
    """Names and subjects are always matched loosely, so this only marks its text as such."""
    return text


@function("with_attendee")
def with_attendee(people: People) -> Has | All:
    parts = tuple(Has("attendee", person) for person in people)
    return parts[0] if len(parts) == 1 else All(parts)


@function("avoid_attendee")
def avoid_attendee(people: People) -> All:
    return All(tuple(Not(Has("attendee", person)) for person in people))


@function("AttendeeListHasPeopleAnyOf")
def with_any_of(people: People) -> Either:
    if not people:
        refuse(people, "some people")
    return Either(tuple(Has("attendee", person) for person in people))


@function("AttendeeType")
def attendee_type(name: str) -> str:
    return one_of(name, ("Required", "Optional"))


@function("AttendeeListHasRecipientWithType")
def with_attendee_of_type(recipient: Person, type: str) -> Has:
    return Has("optional" if attendee_type(type) == "Optional" else "attendee", recipient)


@function("with_organizer")
def with_organizer(person: Person) -> Has:
    return Has("organizer", person)


@function("FindManager")
def manager_of(run: Run, recipient: Person) -> Person:
    managers = [boss for name, boss in run.state.calendar.managers.items() if is_called(name, recipient.name)]
    return Person(managers[0]) if len(managers) == 1 else _described(recipient, "manager")


@function("FindReports")
def reports_of(run: Run, recipient: Person) -> tuple[Person, ...]:
    return _working_for(run, recipient) or (_described(recipient, "reports"),)


@function("FindTeamOf")
def team_of(run: Run, recipient: Person) -> tuple[Person, ...]:
    """Those who have the same manager."""
    team = _working_for(run, manager_of(run, recipient))
    return tuple(each for each in team if not is_called(each.name, recipient.name)) or (_described(recipient, "team"),)


def _working_for(run: Run, boss: Person) -> tuple[Person, ...]:
    managers = run.state.calendar.managers
    run.spend(len(managers))
    return tuple(Person(name) for name, manager in managers.items() if is_called(manager, boss.name))


def _described(person: Person, relation: str) -> Person:
    """Whoever the calendar can't name is invited, and found again, by their description."""
    return Person(f"my {relation}" if person.name == ME else f"{person.name}'s {relation}")


@function("AttendeeFromEvent")
def attendee_from_event(event: Event, recipient: Person) -> Attendee:
    for attendee in event.attendees:
        if is_called(attendee.name, recipient.name):
            return attendee
    raise Stop(f"{recipient.name} is not invited to {event.subject}.")


@function("AttendeeResponseStatus")
def attendee_response(attendee: object) -> str:
    return attendee.response if isinstance(attendee, Attendee) else refuse(attendee, "an attendee")


@function("AttendeesWithResponse")
def with_response(attendees: object, response: Response) -> tuple[Attendee, ...]:
    return tuple(each for each in _attendees(attendees) if each.response == response)


@function("AttendeesWithNotResponse")
def without_response(attendees: object, response: Response) -> tuple[Attendee, ...]:
    return tuple(each for each in _attendees(attendees) if each.response != response)


def _attendees(value: object) -> tuple[Attendee, ...]:
    if isinstance(value, tuple) and all(isinstance(each, Attendee) for each in value):
        return value
    refuse(value, "an event's attendees")
