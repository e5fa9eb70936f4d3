"""Keeps raters from learning which system they judge, from its own words or from the organizer's."""

import re
from collections.abc import Iterable

from annotation.definition import StudyDefinition

MASK = "[…]"
WORDING = "The title, consent"  # how each warning about the organizer's words begins
SHORTEST_NAME = 3  # one or two letters could be any word
_WELL_KNOWN = re.compile(
    r"\b(?:Alibaba(?: Cloud)?|Anthropic|Bard|ChatGPT|Claude|Cohere|Copilot|DeepSeek|Gemini|Gemma|Google(?: DeepMind)?"
    r"|GPT|Grok|L[Ll]a[Mm][Aa]|LMSYS|Meta(?: AI)?|Microsoft|Mi[sx]tral(?: AI)?|OpenAI|Phi|Qwen|Vicuna|xAI)"
    r"(?:[- ]?\d+(?:\.\d+)*o?)?\b"
)
_ABOUT_ITSELF = re.compile(
    r"\b(?:(?:I am|I['’]m|[Mm]y name is|[Ss]oy|[Mm]e llamo) (?=[A-Z])"
    r"|(?:I am|I['’]m|[Aa]s|[Ss]oy|[Cc]omo) (?:an?|una?) (?:\w+ ){0,2}(?:AI|IA|assistant|asistente|chatbot|modelo?)\b"
    r"|I(?: was| am|['’]m) (?:built|created|developed|made|trained) by\b)"
    r"(?:[^.!?\n]|\.\d){0,200}"
)
_SENTENCE_START = re.compile(r"(?:^|[.!?:\n])[\W_]*$")


def mention_of(name: str) -> re.Pattern[str]:
    """Matches the name in any case, and with or without the marks between its parts: GPT4 is also gpt-4."""
    own = name.rpartition("/")[2]
    parts = re.findall(r"[^\W\d_]+|\d+", own)
    if len(own) < SHORTEST_NAME or all(part.isdecimal() for part in parts):
        return re.compile("(?!)")
    return re.compile(rf"(?<!\w){r'[-_. ]?'.join(map(re.escape, parts))}(?!\w)", re.IGNORECASE)


def is_named(system: str, texts: Iterable[str]) -> bool:
    return any(map(mention_of(system).search, texts))


class Mask:
    """Hides where a system gives its own name, or says which well-known model it is or who made it.

    A name may be an ordinary word too, such as `base` or `Sonnet`. If `other_texts` use it so, it is hidden only where
    it has a capital in the middle of a sentence.
    """

    def __init__(self, name: str, other_texts: Iterable[str] = ()) -> None:
        self._mention = mention_of(name)
        self._is_word = name.isalpha() and any(
            found.islower() for text in other_texts for found in self._mention.findall(text)
        )

    def apply(self, text: str, context: str = "") -> str:
        """A name in the `context`, which raters read too, is what the talk is about, and stays."""

        def own_name(found: re.Match[str]) -> str:
            opens_sentence = _SENTENCE_START.search(text[max(found.start() - 10, 0) : found.start()])
            as_word = self._is_word and (found[0].islower() or opens_sentence)
            return found[0] if as_word or self._mention.search(context) else MASK

        def introduction(found: re.Match[str]) -> str:
            return _WELL_KNOWN.sub(lambda name: name[0] if name[0] in context else MASK, found[0])

        text = _ABOUT_ITSELF.sub(introduction, text)
        return self._mention.sub(own_name, text)


def with_wording_warnings(warnings: list[str], definition: StudyDefinition, systems: list[str]) -> list[str]:
    """The warnings, with those renewed which say that the organizer's own words name a system."""
    wording = [definition.title, definition.consent, definition.instructions]
    named = [name for name in definition.blinded(systems) if is_named(name, wording)]
    return [
        *(f"{WORDING} or instructions name {name}, and raters will see it." for name in named),
        *(warning for warning in warnings if not warning.startswith(WORDING)),
    ]
