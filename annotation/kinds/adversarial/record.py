"""Every try of a study with its validations: as rows of the export, and as the statistics take them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from django.db.models import QuerySet

from annotation.kinds.adversarial.verdict import model_answer, question_id
from annotation.kinds.passages.evidence import COUNTS, Row, about
from annotation.models import Assignment, Study, Turn
from annotation.models.spans import Attempt, Validation
from scoring.questions.adversarial import Check, Try

COLUMNS = (
    "question_id",
    "role",
    "rater",
    "system",
    "passage_id",
    "title",
    "question",
    "answer",
    "answer_start",
    "model_answer",
    "model_answer_start",
    "overlap",
    "outcome",
    "seconds",
    "answered_at",
    "simulated",
)
WON = {"won": True, "lost": False}


def rows_of(study: Study) -> Iterator[Row]:
    """Each try, followed by its validations in the order in which they were given."""
    validations = defaultdict(list)
    given = Validation.objects.filter(assignment__task__study=study).order_by("pk")
    for each in given.select_related("assignment__task", "assignment__enrolment__participant"):
        validations[each.assignment.task.item_id].append(each)
    attempts = Attempt.objects.filter(assignment__task__study=study).select_related(
        "turn", "assignment__task__system", "assignment__task__item__passage", "assignment__enrolment__participant"
    )
    for attempt in attempts.defer("turn__query", "assignment__task__item__passage__text").iterator():
        row = _try_row(study, attempt)
        yield row
        yield from (_validation_row(row, each) for each in validations.get(attempt.item_id or 0, ()))


def _try_row(study: Study, attempt: Attempt) -> Row:
    turn, task = attempt.turn, attempt.assignment.task
    assert task.system and task.item.passage
    unanswered = "failed" if turn.state == Turn.State.FAILED else "waiting"
    return about(attempt.assignment) | {
        "status": Assignment.State.EXCLUDED.value if attempt.assignment.enrolment.excluded else COUNTS,
        "question_id": question_id(study, turn.pk),
        "role": "writer",
        "system": task.system.name,
        "passage_id": task.item.passage.key,
        "title": task.item.passage.article,
        "question": turn.question,
        "answer": attempt.text,
        "answer_start": attempt.start,
        "model_answer": None if attempt.won is None else model_answer(turn),
        "model_answer_start": turn.start,
        "overlap": attempt.overlap,
        "outcome": unanswered if attempt.won is None else "won" if attempt.won else "lost",
        "seconds": attempt.seconds,
        "answered_at": turn.asked_at.isoformat(timespec="seconds"),
        "simulated": study.simulated,
    }


def counted_tries(study: Study) -> QuerySet[Attempt]:
    """Whatever became of their task: leaving out those who gave up would flatter the fooling rate."""
    return Attempt.objects.filter(assignment__task__study=study, assignment__enrolment__excluded=False).exclude(
        won=None
    )


def _validation_row(win: Row, validation: Validation) -> Row:
    assignment = validation.assignment
    assert assignment.answered_at
    return (win | about(assignment)) | {
        "status": assignment.state if win["status"] == COUNTS else win["status"],
        "role": "validator",
        "answer": validation.text,
        "answer_start": validation.start,
        "model_answer": None,
        "model_answer_start": None,
        "overlap": validation.overlap,
        "outcome": "matched" if validation.matched else "missed",
        "seconds": assignment.seconds,
        "answered_at": assignment.answered_at.isoformat(timespec="seconds"),
    }


def as_tries(rows: Iterable[Row]) -> list[Try]:
    tries: dict[str, Try] = {}
    for row in rows:
        key, name, answer, seconds = row["question_id"], row["rater"], row["answer"], row["seconds"]
        if row["role"] == "writer":
            tries[key] = Try(key, row["system"], name, row["passage_id"], answer, WON.get(row["outcome"]), seconds)
        elif key in tries:
            tries[key].checks.append(Check(name, answer, row["outcome"] == "matched", seconds))
    return list(tries.values())


def validated_wins(study: Study) -> list[Row]:
    rows = [row for row in rows_of(study) if row["status"] == COUNTS]
    valid = {row["question_id"] for row in rows if row["outcome"] == "matched"}
    return [row for row in rows if row["role"] == "writer" and row["question_id"] in valid]
