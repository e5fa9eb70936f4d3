"""Requests that change the calendar, and the user's answers to proposals."""

from scoring.dataflow import memory, replies, requests
from scoring.dataflow.arguments import People, as_flag, as_query, as_text
from scoring.dataflow.calendars import Event, Response
from scoring.dataflow.engine import Run
from scoring.dataflow.errors import Stop
from scoring.dataflow.fields import meets
from scoring.dataflow.functions.constraints import respond_comment, respond_should_send
from scoring.dataflow.functions.people import with_attendee
from scoring.dataflow.registry import constant, function
from scoring.dataflow.state import Action, Request
from scoring.dataflow.values import ANYTHING, FIRST, LAST, Has, Outcome, Position, Query

# Options are listed in order of time.
for name, position in {"TopResult": FIRST, "Earliest": FIRST, "BottomResult": LAST, "Latest": LAST}.items():
    constant(name, position)


@function("CreateEvent", "CreatePreflightEventWrapper")
def create_event(run: Run, constraint: Query = ANYTHING) -> Outcome:
    earlier = run.revisable
    if run.redoing and isinstance(earlier, Request) and earlier.done and earlier.action in ("create", "update"):
        return requests.revise(run, earlier, constraint, clobber=True)
    return requests.propose(run, Request("create", constraint))


@function("UpdateEvent")
def update_event(run: Run, event: Query, constraint: Query) -> Outcome:
    """An event that is only proposed so far has its proposal revised."""
    if _is_draft(run, event):
        return requests.revise(run, run.state.pending[0], constraint, clobber=False)
    pending = run.state.pending
    if pending and pending[0].action == "update" and event == requests.by_id(pending[0].options[0]):
        return requests.revise(run, pending[0], constraint, clobber=False)
    return requests.propose(run, Request("update", constraint, event))


@function("UpdatePreflightEventWrapper")
def update_preflight(run: Run, id: Query, update: Query) -> Outcome:
    return update_event(run, id, update)


@function("ForwardEvent")
def forward_event(run: Run, event: Query, constraint: People) -> Outcome:
    return update_event(run, event, as_query(with_attendee(constraint)))


@function("DeleteEvent")
def delete_event(run: Run, constraint: Query = ANYTHING) -> Outcome:
    spoken_of = None if constraint.parts else memory.last_event(run, constraint)
    if _is_draft(run, requests.by_id(spoken_of) if spoken_of else constraint):
        return requests.cancel(run)
    return requests.propose(run, Request("delete", target=constraint))


@function("EventAttendance")
def answer_invitation(
    run: Run, event: Query, response: Response, comment: object = None, send_response: object = None
) -> Outcome:
    changes = [Has("response", response)]
    if comment is not None:
        changes.append(respond_comment(as_text(_inner(comment))))
    if send_response is not None:
        changes.append(respond_should_send(as_flag(_inner(send_response))))
    return requests.propose(run, Request("answer", Query(tuple(changes)), event))


def _inner(value: object) -> object:
    return value.value if isinstance(value, Has) else value


def _is_draft(run: Run, target: Query) -> bool:
    return bool(run.state.pending) and run.state.pending[0].action == "create" and target.values("id") == [0]


@function("AcceptSuggestion")
def accept_suggestion(run: Run, index: Position = FIRST) -> Outcome:
    if run.state.pending:
        options = run.state.pending[0].options
        if abs(index.number) <= len(options):
            return requests.pick(run, memory.at_position(options, index))
    elif run.state.unasked and index == FIRST:  # a yes to what was committed without asking
        return run.state.unasked.outcome
    raise Stop(replies.NO_SUGGESTION)


@function("CreateCommitEventWrapper", "UpdateCommitEventWrapper", "DeleteCommitEventWrapper")
def commit_proposal(run: Run, event: Event) -> Outcome:
    options = run.state.pending[0].options if run.state.pending else ()
    if event in options:
        return requests.pick(run, event)
    if run.state.unasked and run.state.unasked.outcome.event == event:
        return run.state.unasked.outcome
    raise Stop(replies.NO_SUGGESTION)


@function("ChooseCreateEvent", "ChooseUpdateEvent")
def choose_by_position(run: Run, index: Position, intension: object = None) -> Outcome:
    """Only one proposal is open at a time, so `intension` can name no other."""
    return accept_suggestion(run, index)


@function("ChooseCreateEventFromConstraint", "ChooseUpdateEventFromConstraint")
def choose_by_constraint(run: Run, constraint: Query, intension: object = None) -> Outcome:
    """A time that was not on offer revises the request."""
    if outcome := _picked(run, constraint, "create", "update"):
        return outcome
    request = run.state.pending[0] if run.state.pending else run.revisable
    if not isinstance(request, Request) or request.action not in ("create", "update"):
        raise Stop(replies.NO_SUGGESTION)
    if request.done and request.done.event and meets(request.done.event, constraint):
        return accept_suggestion(run)
    return requests.revise(run, request, constraint, clobber=False)


@function("ConfirmCreateAndReturnAction")
def confirm_create(run: Run, constraint: Query = ANYTHING) -> Outcome:
    return choose_by_constraint(run, constraint) if constraint.parts else accept_suggestion(run)


@function("ConfirmDeleteAndReturnAction")
def confirm_delete(run: Run, constraint: Query = ANYTHING) -> Outcome:
    """With no delete proposed, it asks for one, but never takes a bare "yes" as a reason to."""
    if outcome := _picked(run, constraint, "delete"):
        return outcome
    if not constraint.parts and (run.state.pending or not run.state.unasked):
        raise Stop(replies.NO_SUGGESTION)
    return delete_event(run, constraint) if constraint.parts else accept_suggestion(run)


def _picked(run: Run, constraint: Query, *actions: Action) -> Outcome | None:
    if not run.state.pending or run.state.pending[0].action not in actions:
        return None
    option = next((each for each in run.state.pending[0].options if meets(each, constraint)), None)
    return requests.pick(run, option) if option else None


@function("DoNotConfirm", "RejectSuggestion")
def decline(run: Run) -> Outcome:
    return requests.cancel(run)
