"""Checks a participant's span against its passage. What is stored is always the passage's own text at its offset."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any, NamedTuple

from django import forms
from django.utils.translation import gettext

MAX_ANSWER_LENGTH = 20_000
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
    before, after = passage[position - 1 : position + 1]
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


class SpanForm(forms.Form):
    """What participants/span_answer.html sends. `cleaned_data["span"]` is a Span, or None if none is wanted."""

    answer = forms.CharField(required=False, max_length=MAX_ANSWER_LENGTH)
    answer_start = forms.IntegerField(required=False, min_value=0)
    # In place of the offset, for typed words that the passage has several times. The first is 1.
    answer_occurrence = forms.IntegerField(required=False, min_value=1)

    def __init__(self, data: Mapping[str, Any], passage: str) -> None:
        super().__init__(data)
        self.passage = passage

    def wants_span(self) -> bool:
        """A subclass may decide by its other fields, which are in `cleaned_data` by now."""
        return True

    def clean(self) -> dict[str, Any]:
        self.cleaned_data["span"] = None
        if self.wants_span() and "answer" not in self.errors:
            try:
                self.cleaned_data["span"] = self._span()
            except forms.ValidationError as error:
                self.add_error("answer", error)
        return self.cleaned_data

    def _span(self) -> Span:
        text, start = self.cleaned_data["answer"], self.cleaned_data.get("answer_start")
        if not text:
            raise forms.ValidationError(gettext("Select the answer in the text."), "required")
        if start is None:
            return self._typed(text)
        if span := span_at(self.passage, text, start):
            return span
        raise forms.ValidationError(gettext("The text has other words at that place. Select them again."), "misplaced")

    def _typed(self, text: str) -> Span:
        found, number = occurrences(self.passage, text), self.cleaned_data.get("answer_occurrence")
        if not found:
            raise forms.ValidationError(gettext("Those words are not in the text. Copy them exactly."), "absent")
        if len(found) == 1:
            return found[0]
        if number and number <= len(found):
            return found[number - 1]
        message = gettext("The text has those words %(count)s times. Say which of them you mean.")
        raise forms.ValidationError(message, "ambiguous", {"count": len(found)})
