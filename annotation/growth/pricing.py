"""Says what an addition would cost, and keeps it until it is confirmed."""

import math
from datetime import timedelta
from decimal import Decimal
from typing import Any

from django.db import transaction
from django.utils import timezone

from annotation.db import blobs
from annotation.growth.changes import Uploads, Wanted, asks_anew, change_for, why_not
from annotation.growth.outlook import Outlook, outlook_of
from annotation.jobs import queue
from annotation.models import Growth, GrowthFile, Job, ProlificStudy, Study
from annotation.results import monitoring
from annotation.studies import lifecycle, live_systems
from annotation.studies.definition import LiveDefinition, StudyDefinition
from annotation.studies.evidence import looks_at
from annotation.studies.offers import Cost, Offer
from annotation.studies.plans import Summary
from annotation.studies.registry import criteria_of, definition_of, kind_of, summary_of
from scoring.errors import InputError
from scoring.looks import caution_after
from scoring.wording import counted, joined

JOB = "price"
QUICK_TASKS = 5000  # someone in a browser waits for a study of up to this size
KEEP_PROPOSALS = timedelta(days=1)
UNDER_WAY = "The last addition to this study is still being made. Try again when that is over."
NOTHING_NEW = "This adds nothing to the study. It already has all of these items, systems and settings."


def propose(study: Study, wanted: Wanted, uploads: Uploads, *, wait: bool = True) -> Growth:
    """The study doesn't change until this is confirmed. Without `wait`, a worker prices it for a large study."""
    if refusal := why_not(study):
        raise InputError(refusal)
    number = next_number(study)
    study.refresh_from_db()  # after the number, so that an addition in between outdates this one
    change = change_for(study, wanted, uploads)
    document = lifecycle.revised(study, **change.settings).model_dump(mode="json")
    settings = {name: document[name] for name in change.settings}
    reopen = wanted.reopen and study.state == Study.State.CLOSED
    growth = Growth(study=study, number=number, settings=settings, reopen=reopen, offer={})
    if wait or study.summary["tasks"] <= QUICK_TASKS:
        growth.offer = _checked_offer(growth, change.files)
    contents = blobs.store_all(change.files)
    study.growths.filter(state=Growth.State.PROPOSED, created_at__lt=timezone.now() - KEEP_PROPOSALS).delete()
    with transaction.atomic():
        growth.save()
        GrowthFile.objects.bulk_create(
            GrowthFile(growth=growth, name=name, blob=blob) for name, blob in contents.items()
        )
        if not growth.offer:
            queue.enqueue(study, JOB, growth=growth.pk)
    return growth


def price_in_background(running: queue.Running) -> None:
    for growth in (own := running.study.growths.filter(pk=running.job.arguments["growth"])):
        offer = _checked_offer(growth, growth.contents())
        with running.finishing():
            own.update(offer=offer)


def job_for(growth: Growth) -> Job:
    return growth.study.jobs.filter(name=JOB, arguments__growth=growth.pk).latest("pk")


def _checked_offer(growth: Growth, files: dict[str, bytes]) -> dict[str, Any]:
    study = growth.study
    outlook = outlook_of(study, growth.settings, files)
    if isinstance(outlook.definition, LiveDefinition) and "systems" in growth.settings:
        live_systems.resolve(study.project, outlook.definition)
    offer = _offer(study, outlook, growth.reopen)
    if not (offer.adds_evidence or offer.repeat_items):
        raise InputError(NOTHING_NEW)
    if files and not (offer.items or offer.systems):
        raise InputError("The study already has all that these files hold. Leave them out, or choose others.")
    return offer.model_dump(mode="json")


def next_number(study: Study) -> int:
    states = list(study.growths.exclude(state=Growth.State.PROPOSED).values_list("state", flat=True))
    if any(state in Growth.UNDER_WAY for state in states):
        raise InputError(UNDER_WAY)
    return len(states) + 1


def is_look(study: Study, offer: Offer, judgments: int) -> bool:
    """Results and exports are there from the first judgment. Additions with none between them rest on one look."""
    last = study.growths.filter(is_look=True).order_by("number").last()
    return offer.adds_evidence and judgments > 0 and (last is None or last.judgments != judgments)


def _offer(study: Study, outlook: Outlook, reopen: bool) -> Offer:
    before, after, progress = definition_of(study), outlook.definition, monitoring.progress(study)
    added = [criterion.name for criterion in criteria_of(after)[len(criteria_of(before)) :]]
    items, items_after = (each.items + each.unrated_items for each in (summary_of(study), outlook.summary))
    offer = Offer(
        items=items_after - items,
        systems=[name for name in outlook.summary.systems if name not in study.summary["systems"]],
        criterion=joined(added) if added else None,
        ratings_per_task=_if_raised(before, after, "ratings_per_task"),
        people_percent=_if_raised(before, after, "people_percent"),
        budget=_if_raised(before, after, "budget"),
        repeat_items=after.repeat_items and not before.repeat_items,
        cost=_cost(study, outlook, progress),
        notes=[],
    )
    offer.notes = _notes(study, outlook, offer, progress, reopen)
    return offer


def _if_raised(before: StudyDefinition, after: StudyDefinition, name: str) -> tuple[int, int] | None:
    old, new = (getattr(each, name, 0) for each in (before, after))
    return (old, new) if old != new else None


def _cost(study: Study, outlook: Outlook, progress: monitoring.Progress) -> Cost:
    kind, before, after, pay = kind_of(study), summary_of(study), outlook.summary, outlook.definition.pay
    judgments = max(after.judgments - before.judgments, 0)
    checks = after.judgments * kind.follow_ups_each(outlook.definition, after)
    checks -= before.judgments * kind.follow_ups_each(definition_of(study), before)
    work, each = judgments + checks, _tasks_for_a_reward(study, outlook.definition, after, progress)
    seconds = progress.median_task_seconds or (pay.minutes and 60 * pay.minutes / each)
    turns = next(filter(None, map(study.document.get, ("max_turns", "max_questions", "tries_per_passage"))), None)
    return Cost(
        judgments=judgments,
        checks=checks,
        raters=after.raters,
        seconds=round(work * seconds) if seconds else None,
        money=pay.reward * Decimal(math.ceil(work / each)) if pay.reward else None,
        currency=pay.currency,
        messages=judgments * turns if turns else None,
    )


def _tasks_for_a_reward(
    study: Study, definition: StudyDefinition, summary: Summary, progress: monitoring.Progress
) -> float:
    """The set number, or else as many as raters have done on average."""
    if definition.tasks_per_rater or not progress.done:
        return min(definition.tasks_per_rater or summary.tasks_per_rater, summary.tasks_per_rater)
    return progress.done / sum(monitoring.raters_by_source(study).values())


def _notes(study: Study, outlook: Outlook, offer: Offer, progress: monitoring.Progress, reopen: bool) -> list[str]:
    definition, notes = outlook.definition, []
    if is_look(study, offer, progress.done) and len(outlook.summary.systems) > 1:
        notes.append(
            "The results so far could have prompted this, which gives chance another try. So from now on p-values are "
            f"multiplied by {caution_after(looks_at(study) + 1):.3g} and intervals are wider, and a difference that is "
            "only just clear may cease to be. Each further addition costs more, so add all that you need at once."
        )
    if offer.systems and progress.done and outlook.summary.per_screen == 1:
        notes.append(
            "A newcomer is rated later than the others, so a drift in the raters' standards would pass for a "
            "difference. More raters for each task would have all the systems rated alongside it."
        )
    if offer.criterion and asks_anew(definition):
        notes.append("Every task is shown again, with only the new question. The earlier questions stay as they were.")
    elif offer.criterion:
        left = counted(max(progress.needed - progress.done - progress.in_hand, 0), "judgment")
        notes.append(f"It is asked only in the tasks that are handed out from now on, which hold {left}.")
    if definition.steered and not offer.budget:
        notes.append("The judgments come out of the budget, which stays as it is.")
    if offer.repeat_items:
        notes.append("Raters may remember an item's other responses. Nobody gets the same task twice.")
    if reopen:
        on_prolific = ProlificStudy.objects.filter(study=study).exists()
        notes.append("The study is closed, and will open again." + " So may its study on Prolific." * on_prolific)
    known = summary_of(study).warnings
    return notes + [warning for warning in outlook.summary.warnings if warning not in known]
