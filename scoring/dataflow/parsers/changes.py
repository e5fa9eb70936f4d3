"""Requests to change an event. Each rule gives a program, or None if the words are not of its sort."""

import re

from scoring.dataflow.parsers.details import CALENDAR, FILLER, NAMES, as_event, people_in, read_details, target_of
from scoring.dataflow.parsers.timing import LENGTH, period
from scoring.dataflow.parsers.words import has, joined, opens, whole
from scoring.dataflow.syntax import literal

MOVE = r"(?:move|reschedule|re-schedule|push|shift|postpone|delay|bump|bring|pull)"
CHANGE = rf"(?:{MOVE}|change|update|modify|edit|switch|extend|shorten)"
_IDLE = FILLER | {"last", "lasts", "time", "end", "only", "rather", "up", "back", "happen", "begin", "same"}


def _update(target: str | None, changes: list[str]) -> str:
    return f"UpdateEvent({target_of(target or '')}, {joined(changes)})"


def _text(words: str) -> str:
    words = re.sub(r" instead$", "", words.strip())
    return literal(words[1:-1] if whole(r"""(["']).+\1""", words) else words)


def rename(text: str) -> str | None:
    found = (
        whole(r"(?:rename|retitle) (.+?) (?:to|as) (.+)", text)
        or whole(r"(?:rename|call|name|title) (it|that|this) (.+)", text)
        or whole(r"(?:change|set|update) (?:the |its )?(?:title|name|subject)(?: (?:of|for) (.+?))? to (.+)", text)
        or whole(r"(?:add|give it) (?:the |a )?(?:title|name)() (.+)", text)
    )
    return _update(found[1], [f"has_subject({_text(found[2])})"]) if found else None


def relocate(text: str) -> str | None:
    field = r"(?:the |its |that )?(?:location|place|room|venue)"
    found = whole(rf"(?:change|set|update|switch|move) {field}(?: (?:of|for) (.+?))? (?:to|as) (?:the )?(.+)", text)
    return _update(found[1], [f"at_location({_text(found[2])})"]) if found else None


def guests(text: str) -> str | None:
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
    )
    people = people_in(found[1]) if found else []
    return _update(found[2], [f"with_attendee({person})" for person in people]) if found and people else None


def stretch(text: str) -> str | None:
    if found := whole(rf"add (?:another )?({LENGTH}) to (?!{CALENDAR})(.+)", text):
        target, length = found[2], found[1]
    elif found := (
        whole(rf"(?:extend|lengthen|shorten|cut) (.+?) (?:by |for another )({LENGTH})", text)
        or whole(rf"make (.+?) ({LENGTH}) (?:longer|shorter)", text)
    ):
        target, length = found[1], found[2]
    else:
        return None
    function = "subtractDurations" if opens("shorten|cut", text) or text.lower().endswith("shorter") else "addDurations"
    return _from_old(target, f"has_duration({function}(:duration($x0), {period(length)}))")


def shift(text: str) -> str | None:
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
    return _from_old(found[1], f"starts_at({function}(:start($x0), {period(found[2])}))")


def _from_old(target: str, change: str) -> str:
    return f"do(Let(x0, {as_event(target_of(target))}), UpdateEvent($x0, {change}))"


def bare_changes(text: str) -> list[str]:
    """The constraints, if the words give times, people, a place or a status, and nothing else."""
    details = read_details(text.strip(), _IDLE)
    return [] if details.subject else details.to_set()


def move(text: str) -> str | None:
    if found := whole(r"(?:mark|show|set) ((?!me\b|myself\b).+?) (as .+)", text):
        changes = bare_changes(found[2])
        return _update(found[1], changes) if changes else None
    found = whole(rf"(?:(?:make|have|set|put|do) (?=it\b|that\b)|make (?=the\b|my\b)|{CHANGE} )(.+)", text)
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


def correct(text: str) -> str | None:
    """Said as a fact: "the review should be an hour", "it got pushed to Friday"."""
    moved = r"(?:actually )?(?:got|was|has been|has) (?:moved|pushed|changed|rescheduled)(?: back| up)?"
    found = whole(rf"((?:the|my|it|that)\b.*?) (?:(?:should|needs to) (?:be|have been|last)|is now|{moved}) (.+)", text)
    changes = bare_changes(found[2]) if found else []
    return _update(found[1], changes) if found and changes else None


RULES = (rename, relocate, guests, stretch, shift, move, correct)
