"""Judged conversations, and the verdict that a turn's judges reach together."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from scoring.qa import CANNOT_ANSWER, Answer

# The first two are about the question. The others are about the answer to an answerable one.
Label = Literal["invalid", "unanswerable", "correct", "incorrect"]


class Judgment(NamedTuple):
    rater: str
    label: Label
    spans: tuple[Answer, ...] = ()  # the right answer, where the label is incorrect


@dataclass
class JudgedTurn:
    question: str
    answer: str
    judgments: list[Judgment] = field(default_factory=list)  # the asker's first

    @property
    def declined(self) -> bool:
        return self.answer == CANNOT_ANSWER

    @property
    def verdict(self) -> Label:
        return majority([judgment.label for judgment in self.judgments])

    @property
    def right(self) -> bool:
        return is_right(self.verdict, self.answer)


@dataclass
class Chat:
    id: str
    system: str
    item: str  # the id of its passage
    passage: str = ""
    turns: list[JudgedTurn] = field(default_factory=list)

    @property
    def asker(self) -> str:
        return self.turns[0].judgments[0].rater


def majority(labels: Sequence[Label]) -> Label:
    """Decides whether the question is valid, then whether it is answerable, then whether the answer is correct.

    Those who found the question invalid have no say in the rest. Those who found it unanswerable count against the
    answer, since to them any answer is wrong. In a tie the earliest judge decides.
    """
    if _carried([label == "invalid" for label in labels]):
        return "invalid"
    valid = [label for label in labels if label != "invalid"]
    if _carried([label == "unanswerable" for label in valid]):
        return "unanswerable"
    return "correct" if _carried([label == "correct" for label in valid]) else "incorrect"


def is_tied(labels: Sequence[Label]) -> bool:
    """Whether the verdict depends on who judged first."""
    return len({majority([*labels[first:], *labels[:first]]) for first in range(len(labels))}) > 1


def _carried(votes: Sequence[bool]) -> bool:
    lead = 2 * sum(votes) - len(votes)
    return lead > 0 if lead else votes[0]


def is_right(label: str, answer: str) -> bool:
    """On an unanswerable question the model is right only if it declined."""
    return label == "correct" or (label == "unanswerable" and answer == CANNOT_ANSWER)
