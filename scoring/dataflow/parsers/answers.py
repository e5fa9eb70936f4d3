"""Yes, no and picks. A false yes changes the calendar, so an answer may hold only words that are known to be idle."""

import re

from scoring.dataflow.parsers.details import listed
from scoring.dataflow.parsers.timing import take_timing
from scoring.dataflow.parsers.words import NUMBERS, ORDINALS, Words, any_of, has, joined
from scoring.dataflow.replies import AMBIGUOUS

DELETE = r"(?:delete|cancel|remove|drop|erase|scrap|clear|call off|get rid of)"
YES = (
    r"(?:yes|yeah|yea|yep|yup|sure|ok(?:ay)?|alright|all right|correct|right|perfect|great|excellent|good|fine|cool|"
    r"awesome|sweet|fantastic|wonderful|nice|better|confirm(?:ed)?|absolutely|exactly|of course|go ahead|do it|do so|"
    r"please do|it does|it is|works?|continue)"
)
NO = (
    r"(?:no|nope|nah|never ?mind|forget (?:it|that)|don'?t|do not|keep it|leave it|wrong|stop|^cancel$|none|neither|"
    r"not (?:right|good|now|correct)|doesn'?t (?:work|look right))"
)
THANKS = r"(?:thanks?(?: you)?(?: so much| very much| a lot)?|cheers|bye|goodbye|that'?s all|that is all|nothing else)"
_IDLE = (
    rf"{THANKS}|that'?s|it'?s|i'?ll|i'?d|let'?s|that|this|those|these|them|it|its|is|be|will|would|do|does|looks?|"
    r"sounds?|seems|please|very|pretty|really|just|then|now|well|enough|best|all|to|for|on|of|me|my|i|you|want|need|"
    r"like|the|one|event|appointment|meeting|option|slot|time|calendar|actually|oh|and"
)
_CHOOSE = r"go with|take|pick|choose|prefer|mean|book|schedule|put|add|use"
_PLACES = {**ORDINALS, **NUMBERS, "earliest": 1, "top": 1, "middle": 2}
_POSITION = any_of([*ORDINALS, "last", "latest", "earliest", "top", "middle", "bottom"])
_POSITION += r"|(?:option|number) (?:[1-3]|one|two|three)"
DONE = "PleasantryAnythingElseCombined()"


def answer_to(last_reply: str, text: str) -> str | None:
    """The agent's last reply shows what it asked."""
    choosing, deleting = "Does one of these work?" in last_reply, "Really delete" in last_reply
    if _only(NO, text, YES, DELETE if deleting else NO):
        return "DoNotConfirm()"
    if program := _pick(text, choosing, asks_which(last_reply)):
        return program
    # "Delete it" and "book it" repeat the proposal. Only "yes, cancel" is ambiguous, and it is read as a yes.
    repeated = DELETE if deleting else _CHOOSE if "Does this look" in last_reply else YES
    if _only(YES, text, repeated) or _only(rf"(?:{repeated}) (?:it|that|this)", text, YES):
        over = has(THANKS, text) and last_reply.startswith(("This is what", "Yes."))  # nothing was proposed
        return DONE if over else "AcceptSuggestion()"
    return DONE if _only(THANKS, text) else None


def asks_which(last_reply: str) -> bool:
    return AMBIGUOUS in last_reply or "Which one do you mean?" in last_reply


def _pick(text: str, choosing: bool, narrowing: bool) -> str | None:
    position = _POSITION + r"|^[1-3]$" * choosing
    if (found := has(position, text)) and _only(position, text, YES, _CHOOSE):
        word = found[0].lower().rpartition(" ")[2]
        if narrowing:
            return f"ModifyEventRequest({listed(word)})" if word in ORDINALS else None
        if choosing or not re.fullmatch(r"\d\D\D", word):  # "the 2nd" is otherwise a date
            return f"AcceptSuggestion({word if word.isdecimal() else _PLACES.get(word, 'Latest()')})"
    words = Words(text)
    if choosing and (timing := take_timing(words)) and not _left(words.text, YES, _CHOOSE, "at"):
        return f"ChooseCreateEventFromConstraint({joined(timing.to_set())})"
    return None


def _only(wanted: str, text: str, *others: str) -> bool:
    return bool(has(wanted, text)) and not _left(text, wanted, *others)


def _left(text: str, *known: str) -> str:
    return re.sub(rf"\b(?:{'|'.join([*known, _IDLE])})(?![\w'])|[ ,.!|]", "", text, flags=re.IGNORECASE)
