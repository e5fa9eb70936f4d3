"""The statements that hand out tasks and take answers. CROSS JOIN tells SQLite to start from the first table."""

import json
from collections import Counter
from datetime import datetime
from typing import NamedTuple

from annotation.db.fast_rows import fetch, fetch_one
from annotation.db.statements import changed, locking, moment, rows
from annotation.models import Assignment, Enrolment, Participant


class Shown(NamedTuple):
    """An assignment, with its task."""

    id: int
    state: str
    passed: bool | None
    task: int
    role: str
    open_slots: int


class Queue(NamedTuple):
    """A study, and which rules bear on who may take its tasks."""

    study: int
    repeat_items: bool
    has_conversations: bool
    has_follow_ups: bool
    counts_unfinished: bool
    is_live: bool


class OpenTask(NamedTuple):
    id: int
    item_id: int
    pair_id: int | None
    follow_up: bool
    source_id: int | None
    open_slots: int
    block: int
    position: int
    first_criterion: int
    last_criterion: int | None
    candidate_count: int


def enrolment_by_token(token: str) -> Enrolment | None:
    """With its study, and with its participant while they are still to be admitted."""
    enrolment = fetch_one(Enrolment, "enrolment.token = %s", token, along="study")
    if enrolment and enrolment.stage == Enrolment.Stage.CONSENT:
        (enrolment.participant,) = fetch(Participant, "id = %s", enrolment.participant_id)
    return enrolment


def assignment_by_token(enrolment: int, token: str) -> Assignment | None:
    """With its task."""
    return fetch_one(Assignment, "assignment.token = %s AND enrolment_id = %s", token, enrolment, along="task")


def lock_enrolment(enrolment: int) -> tuple[str, bool] | None:
    """Its stage and whether it is excluded, or None if it was erased."""
    statement = f"SELECT stage, excluded FROM annotation_enrolment WHERE id = %s {locking('FOR NO KEY UPDATE')}"
    return next(iter(rows(statement, [enrolment])), None)


def keep_study(study: int) -> bool:
    """Keep it from being deleted until the transaction ends, though not from changing. False if it has gone."""
    lock = locking("FOR KEY SHARE")
    return bool(rows(f"SELECT 1 FROM annotation_study WHERE id = %s AND hidden_at IS NULL {lock}", [study]))


def shown_to(enrolment: int) -> list[Shown]:
    statement = """
        SELECT shown.id, shown.state, shown.passed, task.id, task.role, task.open_slots
        FROM annotation_assignment shown JOIN annotation_task task ON task.id = shown.task_id
        WHERE shown.enrolment_id = %s
    """
    return [Shown(*row) for row in rows(statement, [enrolment])]


def check_roles(study: int) -> dict[int, str]:
    statement = """
        SELECT id, role FROM annotation_task
        WHERE study_id = %s AND role IN ('practice', 'onboarding', 'attention', 'gold')
    """
    return dict(rows(statement, [study]))


def overdue_leases(study: int, now: datetime, most: int) -> list[int]:
    """With `most` as a parameter, PostgreSQL would plan the statement anew each time."""
    statement = f"""
        SELECT id FROM annotation_assignment WHERE state = 'leased' AND expires_at <= %s
        AND (SELECT study_id FROM annotation_task task WHERE task.id = task_id) = %s
        LIMIT {most:d}
    """
    return [row[0] for row in rows(statement, [moment(now), study])]


_SEEN = """
    WITH seen AS (
        SELECT task.id, item_id FROM annotation_assignment shown CROSS JOIN annotation_task task
        WHERE task.id = shown.task_id AND shown.enrolment_id = %(person)s AND task.role = 'regular'
    )
"""
_NEW_CONVERSATIONS = """NOT EXISTS (
    SELECT 1 FROM annotation_candidate side CROSS JOIN annotation_output own
    WHERE side.task_id = task.id AND own.id = side.output_id AND own.digest IN (
        SELECT output.digest FROM seen CROSS JOIN annotation_candidate earlier CROSS JOIN annotation_output output
        WHERE earlier.task_id = seen.id AND output.id = earlier.output_id
    )
)"""
_MAY_FOLLOW_UP = """(NOT task.follow_up OR EXISTS (
    SELECT 1 FROM annotation_assignment source JOIN annotation_enrolment author ON author.id = source.enrolment_id
    WHERE source.id = task.source_id AND author.id <> %(person)s AND NOT author.excluded
    AND (source.state <> 'late' OR %(counts_unfinished)s)
))"""
_SYSTEM_READY = """NOT EXISTS (
    SELECT 1 FROM annotation_candidate live CROSS JOIN annotation_system model
    WHERE live.task_id = task.id AND model.id = live.system_id AND model.resting_until > %(ready_at)s
)"""
_CANDIDATE_COUNT = "(SELECT COUNT(*) FROM annotation_candidate WHERE task_id = task.id)"


def first_open_task(
    queue: Queue,
    enrolment: int | None,
    ready_at: datetime | None = None,
    pair: int | None = None,
    *,
    lock: bool = False,
) -> OpenTask | None:
    """The head of the study's queue, skipping what this person has seen: an item, or a whole conversation.

    With `ready_at`, it also skips the tasks of systems that are resting then. With `pair`, it looks only at that
    pair of a steered study. Rules that can't apply are left out, as planning them costs more than the search.

    `lock` holds the task, and skips those that others hold, so that a crowd doesn't queue for one row.
    """
    statement = f"""
        {_SEEN if enrolment else ""} SELECT {", ".join(OpenTask._fields[:-1])}, {_CANDIDATE_COUNT}
        {_open_tasks(queue, bool(enrolment), bool(ready_at), bool(pair))}
        ORDER BY open_slots DESC, position LIMIT 1 {locking("FOR NO KEY UPDATE OF task SKIP LOCKED") if lock else ""}
    """
    found = rows(statement, queue._asdict() | {"pair": pair, "person": enrolment or 0, "ready_at": moment(ready_at)})
    return OpenTask(*found[0]) if found else None


def _open_tasks(queue: Queue, for_person: bool, only_ready: bool = False, of_pair: bool = False) -> str:
    rules = {
        "pair_id = %(pair)s" if of_pair else "study_id = %(study)s": True,
        "task.id NOT IN (SELECT id FROM seen)": for_person and queue.repeat_items,
        "task.item_id NOT IN (SELECT item_id FROM seen)": for_person and not queue.repeat_items,
        _NEW_CONVERSATIONS: for_person and queue.has_conversations and not queue.repeat_items,
        _MAY_FOLLOW_UP: queue.has_follow_ups,
        _SYSTEM_READY: only_ready and queue.is_live,
    }
    wanted = " AND ".join(rule for rule, applies in rules.items() if applies)
    return f"FROM annotation_task task WHERE {wanted} AND open_slots > 0"


def with_open_task(queue: Queue, enrolments: list[int]) -> set[int]:
    """Those of these people for whom `first_open_task` would find one."""
    if not enrolments:
        return set()
    own = f"{_SEEN} SELECT 1 {_open_tasks(queue, True)}".replace("%(person)s", "person.id")
    people = {f"person_{place}": each for place, each in enumerate(enrolments)}
    statement = f"""
        SELECT person.id FROM annotation_enrolment person
        WHERE person.id IN ({", ".join(f"%({name})s" for name in people)}) AND EXISTS ({own})
    """
    return {row[0] for row in rows(statement, queue._asdict() | people)}


def take_slot(task: OpenTask, position: int) -> bool:
    """False if the task's slots are no longer as they were read."""
    statement = """
        UPDATE annotation_task SET open_slots = open_slots - 1, position = %s WHERE id = %s AND open_slots = %s
    """
    return bool(changed(statement, [position, task.id, task.open_slots]))


def orders_held(task: int) -> Counter[tuple[int, ...]]:
    statement = """
        SELECT "order", COUNT(*) FROM annotation_assignment
        WHERE task_id = %s AND state IN ('leased', 'done') GROUP BY "order"
    """
    return Counter({tuple(json.loads(order)): count for order, count in rows(statement, [task])})


def end_lease(assignment: int, now: datetime, seconds: float) -> bool:
    """False if it is not leased any more."""
    statement = """
        UPDATE annotation_assignment SET state = 'done', answered_at = %s, seconds = %s
        WHERE id = %s AND state = 'leased'
    """
    return bool(changed(statement, [moment(now), seconds, assignment]))
