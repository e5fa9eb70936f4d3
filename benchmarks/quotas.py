"""Whether a study's tasks got just the answers that they need, worked out again from the stored rows."""

from collections import defaultdict

from benchmarks.installation import Installation
from scoring.chats.judged import Label, is_tied
from tests.rigs.studies import Settings


def called_by_ties(site: Installation, validators: int) -> dict[int, int]:
    """For each check of a conversation, how many more judges its ties call for, up to two."""
    labels: defaultdict[tuple[int, int], list[Label]] = defaultdict(list)
    for task_id, turn_id, label in site.rows("""
        SELECT task.id, judgment.turn_id, judgment.label FROM annotation_task task
        JOIN annotation_assignment judge ON judge.task_id = task.id OR judge.id = task.source_id
        JOIN annotation_turnjudgment judgment ON judgment.assignment_id = judge.id
        WHERE task.follow_up AND judge.state = 'done' ORDER BY judge.answered_at
    """):
        labels[task_id, turn_id].append(label)
    called: dict[int, int] = {}
    for extra in range(2):
        judges = 1 + validators + extra  # with the author
        tied = {task_id for (task_id, _), each in labels.items() if len(each) >= judges and is_tied(each[:judges])}
        called |= {task_id: extra + 1 for task_id in tied if called.get(task_id, 0) == extra}
    return called


def all_conversations(settings: Settings) -> int:
    """The setting is for the one pair or for each system, and is shared out among a few tasks."""
    return int(settings["conversations"]) * (len(settings["systems"]) if settings["kind"] == "rated-chat" else 1)


def wrong_quotas(site: Installation, settings: Settings) -> int:
    """Tasks with more or fewer answers than they need.

    An adaptive study has a budget to meet instead. A win needs one validator more than have missed it, up to the limit.
    A check of the last writer's work may find nobody left, and must then still be open.
    """
    tasks = site.rows("""
        SELECT task.id, task.follow_up, task.open_slots, COUNT(done.id), COUNT(miss.id) FROM annotation_task task
        LEFT JOIN annotation_assignment done ON done.task_id = task.id AND done.state = 'done'
        LEFT JOIN annotation_validation miss ON miss.assignment_id = done.id AND NOT miss.matched
        WHERE task.role = 'regular' GROUP BY task.id
    """)
    if "conversations" in settings:
        return sum(task[2] for task in tasks) + abs(sum(task[3] for task in tasks) - all_conversations(settings))
    answers = waiting = wrong = 0
    extra_judges = called_by_ties(site, settings["validators"]) if settings.get("kind") == "qa-chat" else {}
    for task_id, is_check, open_slots, done, misses in tasks:
        needed = settings["validators" if is_check else "ratings_per_task"] + extra_judges.get(task_id, 0)
        if is_check and settings["kind"] == "adversarial":
            needed = min(needed, misses + 1)
        answers += done
        waiting += open_slots * is_check
        wrong += done + open_slots != needed or (open_slots > 0 and not is_check and "budget" not in settings)
    print(f"  {len(tasks):,} tasks have {answers:,} answers" + f", and {waiting} checks are still open" * bool(waiting))
    return wrong + (answers != settings.get("budget", answers))


def wrong_slots(site: Installation, settings: Settings) -> int:
    """As `wrong_quotas`, for a study that is still under way."""
    tasks = site.rows("""
        SELECT task.open_slots + COUNT(held.id) FROM annotation_task task
        LEFT JOIN annotation_assignment held ON held.task_id = task.id AND held.state IN ('done', 'leased')
        WHERE task.role = 'regular' AND NOT task.follow_up GROUP BY task.id
    """)
    if "conversations" in settings:
        return abs(sum(int(slots) for (slots,) in tasks) - all_conversations(settings))
    return sum(slots != settings["ratings_per_task"] for (slots,) in tasks)
