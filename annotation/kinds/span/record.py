"""A span study's questions with all that was said about each: for its pages, its export and its gold answers."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import Prefetch

from annotation.kinds.passages.evidence import COUNTS, Row, about
from annotation.models import Assignment, Study
from annotation.models.spans import Settlement, SpanAnswer, SpanQuestion
from scoring import qa
from scoring.questions.agreement import Annotated, Given
from scoring.questions.gold import ACCORDS, Accord, accord, by_majority
from scoring.questions.matching import Matching

COLUMNS = (
    "question_id",
    "role",
    "rater",
    "passage_id",
    "title",
    "question",
    "answer",
    "answer_start",
    "seconds",
    "answered_at",
    "simulated",
)
Verdict = Settlement.Verdict


def _spans(stored: Iterable[dict[str, Any]]) -> list[qa.Answer]:
    return [qa.Answer(each["text"], each["start"]) for each in stored]


@dataclass(frozen=True)
class Case:
    question: SpanQuestion
    matching: Matching

    @property
    def status(self) -> str:
        """A written question counts while its writer's task does."""
        return self.question.author.state if self.question.author else COUNTS

    @property
    def answers(self) -> list[SpanAnswer]:
        """The annotators' answers that count."""
        return [each for each in self.question.answers.all() if each.assignment.state == Assignment.State.DONE]

    @property
    def file_answers(self) -> list[qa.Answer]:
        return _spans(self.question.file_answers)

    @property
    def candidates(self) -> list[qa.Answer]:
        return self.file_answers + [qa.Answer(each.text, each.start) for each in self.answers]

    @property
    def settlement(self) -> Settlement | None:
        return getattr(self.question, "settlement", None)

    @cached_property
    def accord(self) -> Accord:
        return accord([each.text for each in self.candidates], self.matching) if self.answers else "single"

    @property
    def accord_label(self) -> str:
        return ACCORDS[self.accord] if self.answers else "No annotator yet"

    @property
    def gold(self) -> tuple[qa.Answer, ...] | None:
        """Empty if it has no answer, and None if it is to be left out."""
        if settlement := self.settlement:
            return None if settlement.verdict == Verdict.DROPPED else tuple(_spans(settlement.spans))
        if self.answers:
            return by_majority(self.candidates)
        # Untouched, so that a file comes out as it went in.
        known = tuple(each if each.text else qa.Answer(qa.CANNOT_ANSWER) for each in self.file_answers)
        return (known if any(each.text for each in self.file_answers) else ()) if known else None

    @property
    def gold_spans(self) -> list[qa.Answer]:
        return [each for each in self.gold or () if each.text != qa.CANNOT_ANSWER]


def all_cases(study: Study, matching: Matching, **which: object) -> list[Case]:
    answers = SpanAnswer.objects.select_related("assignment__enrolment__participant")
    questions = SpanQuestion.objects.filter(item__dataset=study.dataset_id or 0, **which)
    fetched = questions.select_related("author", "settlement", "item__passage").defer("item__passage__text")
    return [Case(question, matching) for question in fetched.prefetch_related(Prefetch("answers", answers))]


def cases(study: Study, matching: Matching, **which: object) -> list[Case]:
    return [case for case in all_cases(study, matching, **which) if case.status == COUNTS]


def rows_of(study: Study) -> Iterator[Row]:
    """For each question that anyone answered: the annotators, the data file's answers, and the settlement."""
    found = all_cases(study, "squad")  # no row depends on how answers are compared
    sizes = Counter(answer.assignment_id for case in found for answer in case.question.answers.all())
    for case in found:
        question, passage = case.question, case.question.item.passage
        assert passage
        shared = {"question_id": question.key, "passage_id": passage.key, "title": passage.article}
        for row in [*(_answer_row(case, each, sizes) for each in question.answers.all()), *_other_rows(case)]:
            yield shared | row | {"question": question.text, "simulated": study.simulated}


def _answer_row(case: Case, answer: SpanAnswer, sizes: dict[int, int]) -> Row:
    assignment = answer.assignment
    return about(assignment) | {
        "status": assignment.state if case.status == COUNTS else case.status,
        "role": "writer" if assignment.pk == case.question.author_id else "annotator",
        "answer": answer.text,
        "answer_start": answer.start,
        "seconds": None if assignment.seconds is None else round(assignment.seconds / sizes[assignment.pk], 3),
        "answered_at": assignment.answered_at and assignment.answered_at.isoformat(timespec="seconds"),
    }


def _other_rows(case: Case) -> list[Row]:
    if not case.answers:
        return []
    said = [("file", each) for each in case.file_answers]
    if settlement := case.settlement:
        role = "dropped" if settlement.verdict == Verdict.DROPPED else "settlement"
        said += [(role, each) for each in _spans(settlement.spans) or [qa.Answer("")]]
    return [
        {"role": role, "answer": each.text, "answer_start": each.start, "status": case.status} for role, each in said
    ]


def as_annotated(rows: Iterable[Row]) -> list[Annotated]:
    questions: dict[str, Annotated] = {}
    for row in rows:
        question = questions.setdefault(row["question_id"], Annotated(row["question_id"], row["passage_id"]))
        if row["role"] in ("writer", "annotator"):
            question.given.append(Given(row["rater"], row["answer"], row["seconds"] or 0.0))
        elif row["role"] == "file":
            question.file_answers.append(row["answer"])
        else:
            question.settled, question.dropped = True, row["role"] == "dropped"
    return list(questions.values())
