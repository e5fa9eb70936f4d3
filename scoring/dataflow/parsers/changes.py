"""Requests to change an event. Each rule gives an Update, or None if the words are not of its sort."""

import re
from itertools import islice
from typing import NamedTuple

from scoring.dataflow.parsers.details import CALENDAR, FILLER, IT, NAMES, as_event, people_in, read_details, target_of
from scoring.dataflow.parsers.timing import LENGTH, period
from scoring.dataflow.parsers.words import has, joined, opens, whole
from scoring.dataflow.syntax import literal

MOVE = r"(?:move|reschedule|re-schedule|push|shift|postpone|delay|bump|bring|pull)"
CHANGE = rf"(?:{MOVE}|change|update|modify|edit|switch|extend|shorten)"
JOINTS_TRIED = 3  # each runs every rule again
_OLD = "$x0"  # the event as it was, for a change that is worked out from it
_IDLE = FILLER | {"last", "lasts", "time", "end", "only", "rather", "up", "back", "happen", "begin", "same"}


class Update(NamedTuple):
    target: str
    changes: list[str]

    @property
    def program(self) -> str:
        changes = joined(self.changes)
        if any(f"({_OLD})" in each for each in self.changes):
            return f"do(Let(x0, {as_event(self.target)}), UpdateEvent({_OLD}, {changes}))"
        return f"UpdateEvent({self.target}, {changes})"


def update_for(text: str) -> str | None:
    """One change, or two to the same event: "invite Bo to the review and move it to Room 4"."""
    for joint in islice(re.finditer(r"(?:,? and|[,.]) (?:also |then )?", text, re.IGNORECASE), JOINTS_TRIED):
        first = _by_rule(text[: joint.start()])
        if first and (second := _by_rule(text[joint.end() :])) and second.target == IT:
            return Update(first.target, first.changes + second.changes).program
    return found.program if (found := _by_rule(text)) else None


def _by_rule(text: str) -> Update | None:
    return next(filter(None, (rule(text) for rule in RULES)), None)


def _update(target: str | None, changes: list[str]) -> Update:
    return Update(target_of(target or ""), changes)


def _text(words: str) -> str:
    words = re.sub(r" instead$", "", words.strip())
    return literal(words[1:-1] if whole(r"""(["']).+\1""", words) else words)


def rename(text: str) -> Update | None:
    found = (
        whole(r"(?:rename|retitle) (.+?) (?:to|as) (.+)", text)
        or whole(r"(?:rename|call|name|title) (it|that|this) (.+)", text)
        or whole(r"(?:change|set|update) (?:the |its )?(?:title|name|subject)(?: (?:of|for) (.+?))? to (.+)", text)
        or whole(r"(?:add|give it) (?:the |a )?(?:title|name)() (.+)", text)
    )
    return _update(found[1], [f"has_subject({_text(found[2])})"]) if found else None


def relocate(text: str) -> Update | None:
    field = r"(?:the |its |that )?(?:location|place|room|venue)"
    verb, to = r"(?:change|set|update|switch|move)", r"(?:to|as) (?:the )?(.+)"
    found = whole(rf"{verb} {field}(?: (?:of|for) (.+?))? {to}", text)
    found = found or whole(rf"{verb} (.+?)(?:'s)? (?:location|venue) {to}", text)
    return _update(found[1], [f"at_location({_text(found[2])})"]) if found else None


def guests(text: str) -> Update | None:
    text = re.sub(rf"^{CHANGE} (.+) to (?:include|add) ({NAMES})$", r"invite \2 to \1", text, flags=re.IGNORECASE)
    if found := whole(
        rf"(?:remove|drop|take|uninvite|disinvite) ({NAMES}) (?:from|off) (?!{CALENDAR})(.+)", text
    ) or whole(rf"(?:uninvite|disinvite) ({NAMES})()", text):
        if not read_details(found[2]).subject and read_details(found[2]).timing and not has("meeting|event", found[2]):
            return None  # "remove yoga from Friday"
        return _update(found[2], [f"avoid_attendee({person})" for person in people_in(found[1])])
    found = (
        whole(rf"invite ({NAMES})(?: (?:to|for) (?!an? )(.+)| too| as well)?", text)
        or whole(rf"(?:add|include) ({NAMES}) (?:to|in) (?!{CALENDAR})((?:it|that|this|the|my|\w+'s)\b.*)", text)
        or whole(rf"(?:add|include) (?-i:(?=[A-Z]))({NAMES})(?: too| as well| as an attendee)()", text)
        or whole(rf"({NAMES}) (?:should|needs to|will) (?:be at|attend|join|come to) (.+?) (?:too|as well)", text)
    )
    people = people_in(found[1]) if found else []
    return _update(found[2], [f"with_attendee({person})" for person in people]) if found and people else None


def stretch(text: str) -> Update | None:
    new_event = r".*\b(?:before|after|ending|starting)\b"  # "add an hour to pack before the flight"
    if found := whole(rf"add (?:another )?({LENGTH}) to (?!{CALENDAR}|{new_event})(.+)", text):
        target, length = found[2], found[1]
    elif found := (
        whole(rf"(?:extend|lengthen|shorten|cut) (.+?) (?:by |for another )({LENGTH})", text)
        or whole(rf"make (.+?) ({LENGTH}) (?:longer|shorter)", text)
    ):
        target, length = found[1], found[2]
    else:
        return None
    function = "subtractDurations" if opens("shorten|cut", text) or text.lower().endswith("shorter") else "addDurations"
    return _update(target, [f"has_duration({function}(:duration({_OLD}), {period(length)}))"])


def shift(text: str) -> Update | None:
    way = r"(?:back|forward|up|ahead|later|earlier)"
    by = r"(?: by| to| for(?=.* (?:later|earlier)))?"
    found = whole(
        rf"(?:{MOVE}|make|start)(?: {way})? (.+?)(?: {way})?{by} ({LENGTH})( {way})?",
        text,
    )
    if found is None or has("in|for|last", found[1].rpartition(" ")[2]) or (opens("make", text) and not found[3]):
        return None
    earlier = has("earlier|up|ahead|forward", text.replace(found[1], " "))
    function = "PeriodDurationBeforeDateTime" if earlier else "adjustByPeriodDuration"
    return _update(found[1], [f"starts_at({function}(:start({_OLD}), {period(found[2])}))"])


def bare_changes(text: str) -> list[str]:
    """The constraints, if the words give times, people, a place or a status, and nothing else."""
    details = read_details(text.strip(), _IDLE)
    return [] if details.subject else details.to_set()


def move(text: str) -> Update | None:
    if found := whole(r"(?:mark|show|set) ((?!me\b|myself\b).+?) (as .+)", text):
        changes = bare_changes(found[2])
        return _update(found[1], changes) if changes else None
    vague_verbs = r"(?:make|have|set|put|do) (?=it\b|that\b)|(?:make|have(?=.* start )) (?=the\b|my\b)"
    found = whole(rf"(?:{vague_verbs}|{CHANGE} )(.+)", text)
    if found is None:
        return None
    rest = re.sub(r"^the (?:start )?(?:time|date|day|length|duration)(?: (?:of|for))? ", " ", found[1], flags=re.I)
    # The first place from which only changes follow: "dinner | to 7 to 9", but "the trip to Rome | to Friday".
    joints = [r" (?:to|until|till) ", r"(?<=^it) |(?<=^that) | (?:for|at|on|as|last|end|start|so it) "]
    for joint in joints + ([r" (?=\d|an? )"] if opens("make", text) else []):
        for cut in re.finditer(joint, rest, re.IGNORECASE):
            if changes := bare_changes(rest[cut.start() :]):
                return _update(re.sub(r" (?:up|back|over|and \w+ it)$", "", rest[: cut.start()]), changes)
    target, _, place = rest.rpartition(" to ")
    if target and opens("move|switch", text) and opens(r"the|room|(?-i:[A-Z]\S*)", place):
        return _update(target, read_details(f"at {place}").to_set())
    return None


def correct(text: str) -> Update | None:
    """Said as a fact: "the review should be an hour", "it got pushed to Friday"."""
    wished = r"(?:(?:should|needs to) (?:be|have been|last)|will now be|(?<=\bit )will be)"
    moved = r"(?:actually )?(?:got|was|has been|has) (?:moved|pushed|changed|rescheduled)(?: back| up)?"
    found = whole(rf"((?:the|my|it|that)\b.*?) (?:{wished}|is now|{moved}) (.+)", text)
    changes = bare_changes(found[2]) if found else []
    return _update(found[1], changes) if found and changes else None


RULES = (rename, relocate, guests, stretch, shift, move, correct)
