"""The server's word on who won, and on whether a win is valid."""

from typing import Any

from django.db.models import F

from annotation.follow_ups import open_follow_up
from annotation.kinds.adversarial.definition import AdversarialDefinition
from annotation.models import Assignment, Item, Study, Task, Turn
from annotation.models.spans import Attempt, Validation
from scoring.qa import CANNOT_ANSWER
from scoring.questions.matching import above, overlap, same
from scoring.systems.base import SystemFailure

State = Assignment.State


def question_id(study: Study, turn_id: int) -> str:
    """With the study's name, so that the files of several rounds can be joined."""
    return f"{study.slug}-{turn_id}"


def model_answer(reply: str) -> str:
    """Empty if the model declined, which is a wrong answer and no failure."""
    return "" if reply == CANNOT_ANSWER else reply


def decide(turn: Turn) -> None:
    """Runs in the transaction that stores the model's reply."""
    if not turn.reply.strip():
        raise SystemFailure("The model's reply was empty.")
    attempt = Attempt.objects.select_related("assignment__task__study", "assignment__task__item").get(turn=turn)
    task = attempt.assignment.task
    definition = AdversarialDefinition.model_validate(task.study.document)
    f1 = overlap(model_answer(turn.reply), attempt.text, definition.matching)
    attempt.overlap, attempt.won = float(f1), not above(f1, definition.threshold)
    if attempt.won:
        attempt.item = Item.objects.create(
            dataset_id=task.item.dataset_id,
            key=question_id(task.study, turn.pk),
            passage_id=task.item.passage_id,
            question=turn.question,
        )
        # One validator at a time, as the first match makes the others needless.
        open_follow_up(attempt.assignment, attempt.item, 1)
    attempt.save()


def record_validation(definition: AdversarialDefinition, assignment: Assignment, answer: dict[str, Any]) -> None:
    task = Task.objects.select_for_update(no_key=True).get(pk=assignment.task_id)
    wanted = Attempt.objects.filter(item=task.item_id).values_list("text", flat=True).first()
    if wanted is None:  # the writer was erased just now
        return
    text, start = answer["span"] or ("", None)
    f1 = overlap(text, wanted, definition.matching)
    matched = (
        same(text, wanted, definition.matching) if definition.exact_validation else above(f1, definition.threshold)
    )
    Validation.objects.create(assignment=assignment, text=text, start=start, overlap=float(f1), matched=matched)
    # After a late or an excluded miss too: it may come to fill a slot later, and nothing would then open the next.
    if not matched and _needs_another(definition, task):
        Task.objects.filter(pk=task.pk).update(open_slots=F("open_slots") + 1)


def _needs_another(definition: AdversarialDefinition, task: Task) -> bool:
    if task.assignments.filter(state=State.DONE, validation__matched=True).exists():
        return False
    return (
        task.open_slots + task.assignments.filter(state__in=[State.LEASED, State.DONE]).count() < definition.validators
    )
