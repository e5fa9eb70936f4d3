"""A tie goes to the earliest judge, who is the author. So it calls another, or one validator could change nothing."""

from collections import defaultdict

from django.db.models import F

from annotation.db.fast_rows import fetch
from annotation.db.statements import locking, rows
from annotation.kinds.qa_chat.definition import QaChatDefinition
from annotation.models import Assignment, Task
from scoring.chats.judged import Label, is_tied

MOST_EXTRA_JUDGES = 2  # the first may find the question invalid, and so have no say on the answer


def call_judge_if_tied(definition: QaChatDefinition, validation: Assignment) -> None:
    """Runs in the transaction that ends a validation. The lock lets the last of two at once see the other."""
    (task,) = fetch(Task, f"id = %s {locking('FOR NO KEY UPDATE')}", validation.task_id)
    states = [state for (state,) in rows("SELECT state FROM annotation_assignment WHERE task_id = %s", [task.pk])]
    more_to_come = task.open_slots or Assignment.State.LEASED in states
    if more_to_come or states.count(Assignment.State.DONE) >= definition.validators + MOST_EXTRA_JUDGES:
        return
    if any(map(is_tied, _labels_by_turn(task))):
        Task.objects.filter(pk=task.pk).update(open_slots=F("open_slots") + 1)


def _labels_by_turn(task: Task) -> list[list[Label]]:
    statement = """
        SELECT judgment.turn_id, judgment.label FROM annotation_assignment judge
        JOIN annotation_turnjudgment judgment ON judgment.assignment_id = judge.id
        WHERE (judge.task_id = %s OR judge.id = %s) AND judge.state = 'done'
    """
    labels = defaultdict(list)
    for turn, label in rows(statement, [task.pk, task.source_id]):
        labels[turn].append(label)
    return list(labels.values())
