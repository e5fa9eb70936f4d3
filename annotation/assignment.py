"""Hands out tasks as expiring leases."""

import random
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation import slots
from annotation.definition import StudyDefinition
from annotation.kinds import definition_of
from annotation.models import Assignment, Enrolment, Study, Task
from annotation.schedule import check_schedule

State, Role = Assignment.State, Task.Role


@dataclass(frozen=True)
class Lease:
    """An assignment, and where it stands in the participant's work. Hidden checks count as ordinary tasks."""

    assignment: Assignment
    number: int
    total: int
    practice: bool = False


class _Past(NamedTuple):
    id: int
    state: str
    passed: bool | None
    task: int
    role: str
    item: int
    open_slots: int
    first_digest: str
    second_digest: str


class _History(list[_Past]):
    """Everything that a participant has been shown in a study."""

    @classmethod
    def of(cls, enrolment: Enrolment) -> "_History":
        task_fields = ("role", "item_id", "open_slots", "first__digest", "second__digest")
        rows = Assignment.objects.filter(enrolment_id=enrolment.pk).values_list(
            "id", "state", "passed", "task_id", *(f"task__{name}" for name in task_fields)
        )
        return cls(map(_Past._make, rows))

    def answered(self) -> list[_Past]:
        return [past for past in self if past.state in Assignment.ANSWERED]

    def regular_answers(self) -> int:
        return sum(past.role == Role.REGULAR for past in self.answered())

    def resumable(self) -> list[_Past]:
        """Tasks that they left unanswered and that still need someone."""
        return [past for past in self if past.state == State.EXPIRED and (past.open_slots or past.role != Role.REGULAR)]


def claim(enrolment: Enrolment, now: datetime | None = None) -> Lease | None:
    """The participant's live lease, or else a new one. None means that there is nothing for them to do now."""
    now = now or timezone.now()
    definition = definition_of(enrolment.study)
    # Before the lock: someone's own overdue lease is freed like any other, and resumed below if it is still open.
    slots.expire_overdue(enrolment.study, now)
    with transaction.atomic():
        if not lock(enrolment, Enrolment.Stage.WORKING):
            return None
        history = _History.of(enrolment)
        checks = _checks(enrolment.study)
        assignment = _live_lease(history, definition, now)
        if assignment is None and enrolment.study.state != Study.State.PAUSED:
            assignment = _resume(history, definition, now) or _next(enrolment, history, checks, definition, now)
    return _lease(assignment, history, checks, quota(enrolment.study, definition)) if assignment else None


def lease_of(enrolment: Enrolment, assignment: Assignment) -> Lease:
    """Where an assignment that they were given earlier stands. Nothing is claimed."""
    study = enrolment.study
    return _lease(assignment, _History.of(enrolment), _checks(study), quota(study, definition_of(study)))


def lock(enrolment: Enrolment, stage: str | None = None) -> bool:
    """Hold the enrolment until the transaction ends, and read its state afresh. Says whether it is at the stage."""
    current = Enrolment.objects.select_for_update().filter(pk=enrolment.pk).values_list("stage", "excluded")
    enrolment.stage, enrolment.excluded = current[0]
    return stage in (None, enrolment.stage)


def has_work(study: Study, enrolment: Enrolment | None = None, now: datetime | None = None) -> bool:
    """Whether a newcomer, or this participant, would get a regular task."""
    slots.expire_overdue(study, now or timezone.now())
    definition = definition_of(study)
    history = _History.of(enrolment) if enrolment else _History()
    if history.regular_answers() >= quota(study, definition):
        return False
    return bool(history.resumable()) or _open_to(study, history, definition).exists()


def quota(study: Study, definition: StudyDefinition) -> int:
    """The most regular tasks that one person does."""
    possible: int = study.summary["tasks_per_rater"]
    return min(possible, definition.tasks_per_rater or possible)


def release_lease(enrolment: Enrolment) -> None:
    for lease in enrolment.assignments.filter(state=State.LEASED).select_related("task"):
        slots.release(lease, State.EXPIRED)


def _checks(study: Study) -> dict[int, str]:
    if not study.summary["checks"]:
        return {}
    roles = [role for role in Role if role != Role.REGULAR]
    return dict(study.tasks.filter(role__in=roles).values_list("pk", "role"))


def _expiry(definition: StudyDefinition, now: datetime) -> datetime:
    return now + timedelta(minutes=definition.lease_minutes)


def _live_lease(history: _History, definition: StudyDefinition, now: datetime) -> Assignment | None:
    for past in history:
        # Coming back to a task shows that it isn't abandoned, so the lease starts again.
        if past.state == State.LEASED and Assignment.objects.filter(pk=past.id, state=State.LEASED).update(
            expires_at=_expiry(definition, now)
        ):
            return Assignment.objects.select_related("task").get(pk=past.id)
    return None


def _resume(history: _History, definition: StudyDefinition, now: datetime) -> Assignment | None:
    for past in history.resumable():
        assignment = Assignment.objects.select_related("task").get(pk=past.id)
        if slots.retake(assignment):
            assignment.state, assignment.leased_at = State.LEASED, now
            assignment.expires_at = _expiry(definition, now)
            assignment.save(update_fields=["state", "leased_at", "expires_at"])
            return assignment
    return None


def _next(
    enrolment: Enrolment,
    history: _History,
    checks: dict[int, str],
    definition: StudyDefinition,
    now: datetime,
) -> Assignment | None:
    done, most = history.regular_answers(), quota(enrolment.study, definition)
    if done >= most:
        return None
    lease = Assignment(enrolment=enrolment, leased_at=now, expires_at=_expiry(definition, now))
    queue = _open_to(enrolment.study, history, definition)
    # Checks are no use without real work to follow them.
    if (check := _due_check(enrolment, history, checks, most)) and queue.exists():
        lease.task = Task.objects.get(pk=check)
        lease.attempt = 1 + sum(past.task == check for past in history)
        # A second try keeps its sides, so that the feedback on the first still applies.
        lease.swapped = random.Random(f"{enrolment.seed}:{sorted(checks).index(check)}").random() < 0.5
        lease.save()
        return lease
    # Each miss means that somebody else got a slot, so this ends.
    while task := queue.first():
        if (swapped := slots.take(task, definition.seed)) is not None:
            lease.task, lease.swapped = task, swapped
            lease.save()
            return lease
    return None


def _due_check(enrolment: Enrolment, history: _History, checks: dict[int, str], most: int) -> int | None:
    settled = {past.task for past in history.answered() if past.passed or past.role != Role.PRACTICE}
    done = history.regular_answers()
    schedule = check_schedule(checks, most, enrolment.seed) if checks else []
    return next((task for task, after in schedule if after <= done and task not in settled), None)


def _open_to(study: Study, history: _History, definition: StudyDefinition) -> QuerySet[Task]:
    queue = Task.objects.filter(study_id=study.pk, open_slots__gt=0).order_by("-open_slots", "position")
    seen = [past for past in history if past.role == Role.REGULAR]
    if definition.repeat_items:
        return queue.exclude(pk__in=[past.task for past in seen])
    if digests := {digest for past in seen for digest in (past.first_digest, past.second_digest) if digest}:
        queue = queue.exclude(first__digest__in=digests).exclude(second__digest__in=digests)
    return queue.exclude(item_id__in=[past.item for past in seen])


def _lease(assignment: Assignment, history: _History, checks: dict[int, str], most: int) -> Lease:
    practice_tasks = sum(role == Role.PRACTICE for role in checks.values())
    if assignment.task.role == Role.PRACTICE:
        passed = sum(past.role == Role.PRACTICE and bool(past.passed) for past in history)
        return Lease(assignment, passed + 1, practice_tasks, practice=True)
    number = 1 + sum(past.role != Role.PRACTICE for past in history.answered())
    return Lease(assignment, number, max(number, most + len(checks) - practice_tasks))
