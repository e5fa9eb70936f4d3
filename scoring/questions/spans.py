"""Finds selected or typed words in a passage. A span is always the passage's own text at its offset."""

import re
import unicodedata
from typing import NamedTuple

_JOINER = "\u200d"
# A keyboard has only the first of each.
_LOOKALIKES = ("'‘’", '"“”«»', "-‐‑–—")


class Span(NamedTuple):
    text: str
    start: int  # in code points

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def span_at(passage: str, text: str, start: int) -> Span | None:
    """The text as it stands at that offset, or None if it doesn't."""
    if text == text.strip() and passage.startswith(text, min(start, len(passage))):
        return _whole_letters(passage, start, start + len(text))
    match = re.compile(rf"\s*({_pattern(text)})", re.IGNORECASE).match(passage, min(start, len(passage)))
    return _whole_letters(passage, *match.span(1)) if match else None


def occurrences(passage: str, text: str) -> list[Span]:
    """Where typed text stands. Places inside a longer word count only if there is no other."""
    found = [match.span(1) for match in re.finditer(f"(?=({_pattern(text)}))", passage, re.IGNORECASE)]
    whole = [place for place in found if not any(_inside_word(passage, edge) for edge in place)]
    return [_whole_letters(passage, *place) for place in whole or found]


def _pattern(text: str) -> str:
    """Browsers rewrite line breaks in a form, and people type accents and quotes as their keyboard has them."""
    return r"\s+".join("".join(map(_either_form, _letters(word))) for word in text.split())


def _letters(word: str) -> list[str]:
    """Each character with its combining marks."""
    starts = [index for index, character in enumerate(word) if not index or not _is_mark(character)]
    return [word[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


def _either_form(letter: str) -> str:
    lookalikes = next((group for group in _LOOKALIKES if letter in list(group)), "")
    spellings = dict.fromkeys([letter, *(unicodedata.normalize(form, letter) for form in ("NFD", "NFC")), *lookalikes])
    either = "|".join(map(re.escape, spellings))
    return f"(?:{either})" if len(spellings) > 1 else either


def _is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


def _inside_word(passage: str, position: int) -> bool:
    if not 0 < position < len(passage):
        return False
    pair = passage[position - 1 : position + 1]
    # Chinese, Japanese and their like put no spaces between words.
    return all(_is_mark(each) or (each.isalnum() and unicodedata.east_asian_width(each) != "W") for each in pair)


def _inside_letter(passage: str, position: int) -> bool:
    if not 0 < position < len(passage) or passage[position - 1].isspace():
        return False
    before, after = passage[position - 1], passage[position]
    skin_tone = "\U0001f3fb" <= after <= "\U0001f3ff"
    joined_emoji = before == _JOINER and unicodedata.category(after) == "So"
    return _is_mark(after) or after == _JOINER or skin_tone or joined_emoji


def _whole_letters(passage: str, start: int, end: int) -> Span:
    """Never a letter without its accent, or half an emoji."""
    while _inside_letter(passage, start):
        start -= 1
    while _inside_letter(passage, end):
        end += 1
    return Span(passage[start:end], start)
