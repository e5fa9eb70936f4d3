"""Passages and the questions on them, whichever format they came in. Offsets count Unicode code points."""

from collections.abc import Iterator
from dataclasses import dataclass, field

CANNOT_ANSWER = "CANNOTANSWER"


@dataclass(frozen=True)
class Answer:
    text: str
    start: int | None = None  # None where the answer is not a span of the passage


@dataclass(frozen=True)
class Question:
    id: str
    text: str
    answers: tuple[Answer, ...] = ()  # none if the passage doesn't answer it, or if the file keeps them back


@dataclass(frozen=True)
class Passage:
    id: str
    text: str
    article: str = ""  # the title that passages of one article share
    questions: tuple[Question, ...] = ()
    section: str = ""
    background: str = ""


@dataclass
class QuestionSet:
    format: str  # in words, for people: "SQuAD 2.0"
    passages: list[Passage]
    warnings: list[str] = field(default_factory=list)

    def questions(self) -> Iterator[tuple[Passage, Question]]:
        return ((passage, question) for passage in self.passages for question in passage.questions)
