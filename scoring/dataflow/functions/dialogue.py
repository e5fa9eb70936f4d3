"""Reference and revision across turns, and what the agent says when there is nothing to do."""

from collections.abc import Callable
from typing import Any

from scoring.dataflow import memory, replies, requests, revision
from scoring.dataflow.arguments import as_people, as_period, as_query, as_text, as_when, one_of, refuse
from scoring.dataflow.engine import Run, within_limits
from scoring.dataflow.errors import Stop
from scoring.dataflow.registry import FUNCTIONS, constant, function
from scoring.dataflow.state import Search, Trace
from scoring.dataflow.syntax import Call, Expression, calls
from scoring.dataflow.values import All, Cursor, Has, Kind, Outcome, Person, Position, Query, Role, Yearless

NO_ROLE = Role()
# SMCalFlow's names for the requests that its agent declines.
FENCES = (
    *("Aggregation", "Attendee", "ComparativeConstraint", "Conditional", "ConferenceRoom", "DateTime", "Gibberish"),
    *("MultiAction", "Navigation", "Other", "PeopleQa", "Places", "Recurring", "Reminder", "Scope", "Specify"),
    *("SwitchTabs", "Teams", "TriviaQa", "Weather"),
)
PLEASANTRIES = {
    "GenericPleasantry": "Hello! I can help with your calendar.",
    "PleasantryCalendar": "I can create, find, change and delete events on your calendar.",
    "PleasantryAnythingElseCombined": "Is there something else I can do for you?",
    "UserPauseResponse": "OK. Take your time.",
}

for name, reply in (dict.fromkeys((f"Fence{fence}" for fence in FENCES), replies.OUT_OF_SCOPE) | PLEASANTRIES).items():
    constant(name, Outcome(reply))
for name in ("CreateCommitEvent?", "ActionIntensionConstraint"):
    constant(name, Kind("Request"))
for name in ("Date", "Time", "DateTime", "Duration", "Recipient"):
    constant(f"{name}??", Kind(name))
constant("Event??", Kind("EventConstraint"))
constant("Path?", NO_ROLE)


@function("Yield")
def report(output: object) -> object:
    """The engine puts this value in the reply, even when it isn't the program's last."""
    return output


@function("refer")
def refer(run: Run, constraint: object, role: Role = NO_ROLE) -> Any:
    return memory.refer(run, constraint, role)


@function("extensionConstraint")
def extension_constraint(constraint: object) -> object:
    """Marks a constraint on values rather than on programs, which is how `refer` takes any."""
    return constraint


@function("roleConstraint", "Path", "List")
def role_constraint(role: Role) -> Role:
    return role


@function("numberToIndexPath")
def index_path(number: Position) -> Role:
    return Role(position=number)


@function("append")
def append_path(path: Role, step: Role) -> Role:
    return Role(step.name or path.name, step.position or path.position)


@function("cursorNext")
def cursor_next(constraint: Query) -> Cursor:
    return Cursor(1, constraint)


@function("cursorPrevious")
def cursor_previous(constraint: Query) -> Cursor:
    return Cursor(-1, constraint)


@function("ModifyEventRequest")
def modify_request(run: Run, constraint: Query, clobber: bool = False) -> Outcome:
    """A search made only to compute the changes, as in "after my flight", is not the request to revise."""
    latest = run.revisable
    if latest is None:
        raise Stop(replies.NOTHING_TO_REVISE)
    if isinstance(latest, Search):
        query = revision.merged(latest.query, constraint, run.today, clobber=clobber)
        return run.rerun(latest.trace, latest.argument, within_limits(query))
    return requests.revise(run, latest, constraint, clobber)


@function("revise")
def revise(run: Run, new: object, old: object = None, role: Role = NO_ROLE, new_mode: str = "overwrite") -> Outcome:
    """Run the latest statement that has a part like `old`, or an argument named `role`, with `new` in its place."""
    extend = one_of(new_mode, ("overwrite", "new", "extend")) == "extend"
    if old in (Kind("Event"), Kind("EventConstraint")):
        return modify_request(run, as_query(new), clobber=not extend)
    if old is None and not role.name:
        refuse(new, "old= or role= to say what to replace")
    if role.name in _EVENT_FIELDS:
        return modify_request(run, as_query(_EVENT_FIELDS[role.name](new)), clobber=not extend)
    for trace in reversed(run.state.traces):
        if part := _part_like(trace, old, role.name):
            run.redoing = True
            return run.rerun(trace, part, new)
    raise Stop(replies.NOTHING_TO_REVISE)


_EVENT_FIELDS: dict[str, Callable[[Any], object]] = {
    "subject": lambda value: Has("subject", as_text(value)),
    "location": lambda value: Has("location", as_text(value)),
    "start": lambda value: Has("start", as_when(value)),
    "end": lambda value: Has("end", as_when(value)),
    "duration": lambda value: Has("length", as_period(value)),
    "attendees": lambda value: All(tuple(Has("attendee", person) for person in as_people(value))),
}


def _part_like(trace: Trace, old: object, key: str) -> Expression | None:
    for call in calls(trace.statement):
        for (name, argument), parameter in zip(call.arguments, _parameters(call), strict=True):
            if argument not in trace.values or (key and key not in (name, parameter)):
                continue
            value = trace.values[argument]
            if isinstance(value, str) and parameter in ("people", "person", "recipient"):
                value = Person(value)
            if old is None or _is_like(value.meant if isinstance(value, Yearless) else value, old):
                return argument
    return None


def _is_like(value: object, old: object) -> bool:
    return memory.fits(value, old) if isinstance(old, Kind | Person) else value == old


def _parameters(call: Call) -> list[str]:
    if call.name not in FUNCTIONS:
        return [""] * len(call.arguments)
    return [parameter.name for parameter in FUNCTIONS[call.name].bind(call)]
