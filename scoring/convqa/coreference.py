"""What a resolver supplies, and what the protocols conclude from it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from scoring.convqa.phrases import POINTERS, PRONOUNS, is_possessive
from scoring.qa import CANNOT_ANSWER
from scoring.systems.base import Exchange

TURNS_READ = 2
FUNCTION_WORDS = frozenset({"a", "an", "the", "and", "of", "in", "at", "on", "to", "for", "s", *PRONOUNS, *POINTERS})


@dataclass(frozen=True)
class Discourse:
    """A question, with what its asker had seen just before."""

    question: str
    history: tuple[Exchange, ...] = ()
    title: str = ""
    section: str = ""
    background: str = ""

    def before_question(self) -> str:
        turns = [text for turn in self.history for text in (turn.question, turn.answer) if text != CANNOT_ANSWER]
        return "".join(f"{text} " for text in (self.background, *turns) if text)


@dataclass(frozen=True)
class Referent:
    """A cluster that touches the question."""

    start: int  # of its first mention in the question
    end: int
    antecedent: str  # its mention that is no pronoun, worded to stand in that place


class Resolver(Protocol):
    @property
    def name(self) -> str:
        """For signatures."""

    def resolve(self, discourse: Discourse) -> Iterable[Referent]:
        """Raises SystemFailure."""


def referents(resolver: Resolver, discourse: Discourse) -> list[Referent]:
    """One for each thing that the question refers to without naming it, from left to right."""
    kept: list[Referent] = []
    for found in sorted(resolver.resolve(discourse), key=lambda each: (each.start, -each.end)):
        overlaps = bool(kept) and found.start < kept[-1].end
        repeats = any(found.antecedent == each.antecedent for each in kept)
        if not (overlaps or repeats or _is_name(discourse.question[found.start : found.end])):
            kept.append(found)
    return kept


def _is_name(mention: str) -> bool:
    return any(word[0].isupper() and word.lower() not in FUNCTION_WORDS | {"there"} for word in mention.split())


def is_invalid(gold: Sequence[Referent], own: Sequence[Referent]) -> bool:
    """Whether the question means something else after the system's own answers than after the reference ones."""
    meant = {word for each in gold for word in content_words(each.antecedent)}
    return len(gold) != len(own) or any(not content_words(each.antecedent) & meant for each in own)


def content_words(text: str) -> set[str]:
    words = set(re.findall(r"\w+", text.casefold()))
    return words - FUNCTION_WORDS or words  # there is a novel called "It"


def rewritten(question: str, found: Sequence[Referent]) -> str:
    text = question
    for each in reversed(found):
        if content_words(each.antecedent) <= content_words(question[each.start : each.end]):
            continue  # "the tour" for "that tour" would tell nothing new
        mark = "'" if each.antecedent.endswith("s") else "'s"
        ending = mark if is_possessive(question, each.start, each.end) else ""
        text = f"{text[: each.start]}{each.antecedent}{ending}{text[each.end :]}"
    return text
