"""Puts the value of a question into words. As in DFEE, the wording depends on how the value was reached."""

from datetime import date, datetime
from typing import Any

from scoring.dataflow import replies
from scoring.dataflow.calendars import ME, Attendee, Event
from scoring.dataflow.display import shown
from scoring.dataflow.nodes import Node
from scoring.dataflow.values import Outcome, Person, Yearless

_VERBS = {":start": "is", ":end": "ends"}
_SAID_OF_EVERY_EVENT = {":start", ":end", ":date", ":time", ":duration", ":subject", ":id", ":month", ":day"}
_FIELD_NAMES = {":showAs": "status", ":responseStatus": "response", ":dayOfWeek": "weekday"}


def answer(node: Node, today: date, nested: bool = False) -> str:
    """`nested` is for a statement inside `do`."""
    while node.label in ("Yield", "do", "Let") and node.inputs:
        node = node.inputs[-1][1]
    value = node.value
    if isinstance(value, Outcome):
        return value.reply
    if node.label.startswith(":") and node.inputs:
        return _field(node, today)
    found = (
        value
        if node.label == "FindEvents"
        else _counted_events(node.first_input if value is True and node.inputs else node)
    )
    if nested and found:
        return _found_within(found, today)
    if isinstance(value, bool):
        return _yes_or_no(node, today)
    if found is not None or _are_events(value):
        return _found(value if found is None else found, today)
    return _plain(value, today)


def _found(events: tuple[Event, ...], today: date) -> str:
    return f"{replies.FOUND} {replies.events(events, today)}" if events else replies.NOT_FOUND


def _found_within(events: tuple[Event, ...], today: date) -> str:
    return f"Yes. {replies.FOUND}  {replies.events(events, today).removesuffix('.')}."


def _yes_or_no(node: Node, today: date) -> str:
    verdict = "Yes." if node.value else "No."
    found = _counted_events(node.first_input) if node.inputs else None
    if found is None:
        return verdict
    return f"{verdict}  {_found(found, today)}" if found or node.value else replies.NOT_FOUND


def _field(node: Node, today: date) -> str:
    source, path = node, []
    while source.label.startswith(":") and source.inputs:
        path.append(source.label)
        source = source.first_input
    name = _FIELD_NAMES.get(node.label, node.label[1:])
    told = f"{name} is {_plain(node.value, today)}"
    if source.label == "FindEvents":
        extra = "" if set(path) <= _SAID_OF_EVERY_EVENT or not node.value else f" {told}"
        return _found_within(source.value, today) + extra
    if node.label in _VERBS and isinstance(event := node.first_input.value, Event):
        return f"The {event.subject} {_VERBS[node.label]} {replies.when(node.value, today)}"
    return told


def _counted_events(node: Node) -> tuple[Event, ...] | None:
    if node.label != "size" or not node.inputs:
        return None
    counted = node.first_input
    return counted.value if counted.label == "FindEvents" or _are_events(counted.value) else None


def _are_events(value: object) -> bool:
    return isinstance(value, tuple) and bool(value) and isinstance(value[0], Event)


def _plain(value: Any, today: date) -> str:
    match value:
        case Event():
            return replies.event(value, today)
        case datetime():
            return replies.when(value, today)
        case date():
            return replies.near_day(value, today) or replies.day_name(value, weekday=True)
        case Yearless(meant):
            return _plain(meant, today)
        case tuple():
            return ", ".join(_plain(each, today) for each in value) or "nobody"
        case Person(name) | Attendee(name=name):
            return "you" if name == ME else name
        case str():
            return replies.RESPONSES.get(value, value) or "not set"
    return shown(value)
