"""A request's life: it is proposed, perhaps revised, and then committed or canceled. Only `commit` changes events."""

from dataclasses import replace

from scoring.dataflow import memory, replies, revision
from scoring.dataflow.arguments import single
from scoring.dataflow.calendars import Calendar, Event
from scoring.dataflow.engine import Run, within_limits
from scoring.dataflow.errors import Stop
from scoring.dataflow.fields import filled
from scoring.dataflow.scheduling import Scheduler, clashes, wish_for
from scoring.dataflow.state import Request, Unasked
from scoring.dataflow.values import Has, Kind, Not, Outcome, Query

DEFAULT_SUBJECT = "meeting"
_TIMING = ("start", "time", "end", "length", "all_day", "moved")


def propose(run: Run, request: Request, *, revised: bool = False) -> Outcome:
    """A new request ends the open ones of earlier turns. A second one in the same turn waits behind the first."""
    state = run.state
    if run.asked:
        request = replace(request, options=_options(run, request))
        state.pending += (request,)
        return Outcome("", request.options[0])
    waiting = state.pending[1:] if revised else ()
    state.latest, state.pending = request, ()
    request = replace(request, options=_options(run, request))
    state.pending = (request, *waiting)
    return commit(run) if run.auto_confirm else ask(run)


def ask(run: Run) -> Outcome:
    request = run.state.latest = run.state.pending[0]
    first = request.options[0]
    if len(request.options) > 1:
        run.state.results = request.options
        question = replies.options(request.options, run.today)
    elif request.action == "delete":
        question = replies.deletion(first, run.today)
    elif request.action == "answer":
        question = f"Shall I mark this invitation? {replies.answer(first, run.today)}"
    else:
        question = replies.proposal(first, _clashes(run, first), run.today)
    run.asked = True
    return Outcome(question, first, asks=True)


def pick(run: Run, option: Event) -> Outcome:
    """Of several times the user picks one, and then confirms it."""
    request, *waiting = run.state.pending
    if len(request.options) == 1:
        return commit(run)
    picked = replace(request, options=(option,), changes=revision.pinned(request.changes, option))
    run.state.pending = (picked, *waiting)
    return ask(run)


def commit(run: Run) -> Outcome:
    state = run.state
    request = state.pending[0]
    event = request.options[0]
    if request.action == "create":
        warnings = _clashes(run, event) if run.auto_confirm else []
        event, state.next_id = event.but(id=state.next_id), state.next_id + 1
        reply = replies.created(event, warnings, run.today)
    elif request.action == "delete":
        reply = replies.deleted(event, run.today)
    elif request.action == "answer":
        reply = f"I've marked the invitation: {replies.answer(event, run.today)}"
    else:
        reply = replies.updated(event, run.today)
    run.spend(len(state.calendar.events))
    before, others = state.calendar, _others(run, event).events
    state.calendar = before.holding(others if request.action == "delete" else (*others, event))
    outcome = Outcome(reply, event)
    state.latest = replace(request, done=outcome)
    state.unasked, run.unasked = None, Unasked(outcome, before) if run.auto_confirm else None
    return _on_to_next(run, outcome)


def cancel(run: Run) -> Outcome:
    """A no to what was committed without asking takes it back."""
    state = run.state
    if state.unasked:
        state.calendar, state.unasked = state.unasked.before, None
        if isinstance(state.latest, Request):
            state.latest = replace(state.latest, done=None)
    return _on_to_next(run, Outcome(replies.CANCELED))


def revise(run: Run, request: Request, changes: Query, clobber: bool) -> Outcome:
    """What is already on the calendar is changed there. Running its request again would make a second event."""
    answering = request.action == "answer" and changes.values("response", "comment", "notify")
    if request.action == "delete" or (request.action == "answer" and not answering) or _lacks_target(run, request):
        target = revision.merged(_without_id(request.target), changes, run.today, clobber=clobber)
        fresh = Request(request.action, request.changes, within_limits(target))
    elif request.done and request.done.event and not answering:
        fresh = Request("update", _replacing_people(changes) if clobber else changes, by_id(request.done.event))
    else:
        draft = request.options[0] if request.options else None
        merged = revision.merged_draft(request.changes, changes, draft, run.today, clobber=clobber)
        target = by_id(draft) if draft and draft.id else request.target
        fresh = Request(request.action, within_limits(merged), target, near=draft.start.date() if draft else None)
    run.asked = False
    return propose(run, fresh, revised=True)


def by_id(event: Event) -> Query:
    return Query((Has("id", event.id),))


def _on_to_next(run: Run, outcome: Outcome) -> Outcome:
    """Ask about the next waiting request, planned again because the calendar may have changed under it."""
    run.asked = False
    waiting = run.state.pending = run.state.pending[1:]
    if not waiting:
        return outcome
    try:
        run.state.pending = (replace(waiting[0], options=_options(run, waiting[0])), *waiting[1:])
    except Stop as stop:
        return _on_to_next(run, replace(outcome, reply=replies.joined([outcome.reply, str(stop)])))
    return replace(outcome, reply=replies.joined([outcome.reply, ask(run).reply]), asks=True)


def _options(run: Run, request: Request) -> tuple[Event, ...]:
    if request.action == "create":
        event = Event(subject=DEFAULT_SUBJECT, start=run.now, end=run.now)
    else:
        event = single(_targets(run, request.target))
    event = filled(event, request.changes)
    if event.id and not request.changes.values(*_TIMING):
        return (event,)
    scheduler = Scheduler(_others(run, event), run.now, run.spend)
    if not (slots := scheduler.slots(wish_for(request.changes, event, request.near))):
        raise Stop(replies.NO_TIME)
    return tuple(event.but(start=start, end=end) for start, end in slots)


def _targets(run: Run, target: Query) -> tuple[Event, ...]:
    """With no constraint at all, as in "delete it", the target is the event last spoken of."""
    if not target.parts and (spoken_of := memory.last_event(run, target)) and spoken_of.id:
        target = by_id(spoken_of)
    return memory.search(run, target)


def _lacks_target(run: Run, request: Request) -> bool:
    return request.action != "create" and not request.options and len(_targets(run, request.target)) != 1


def _without_id(target: Query) -> Query:
    return Query(tuple(part for part in target.parts if not (isinstance(part, Has) and part.field == "id")))


def _replacing_people(changes: Query) -> Query:
    return Query((Not(Has("attendee", Kind("Recipient"))), *changes.parts)) if changes.values("attendee") else changes


def _others(run: Run, event: Event) -> Calendar:
    calendar = run.state.calendar
    return calendar.holding(each for each in calendar.events if each.id != event.id) if event.id else calendar


def _clashes(run: Run, event: Event) -> list[Event]:
    return [each for each in clashes(run.state.calendar, event.start, event.end) if each.id != event.id]
