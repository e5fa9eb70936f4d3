"""Makes an addition that has been confirmed, while raters work.

Its rows are written in short transactions, and its tasks have no slots, so nobody gets them. One transaction then
changes the study's settings, files and log together. Last, every task is given the slots that it lacks. Each step is
safe to repeat, so a job that is cut short goes on in its next attempt.
"""

from contextlib import suppress

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from annotation.db.batches import Batches
from annotation.db.statements import learn_sizes
from annotation.growth import pricing, vacancies
from annotation.growth.changes import asks_anew
from annotation.growth.outlook import Outlook, outlook_of, planned_tasks
from annotation.jobs import queue
from annotation.models import Event, Growth, SourceFile, Study, User
from annotation.models.adaptive import Steering
from annotation.results.monitoring import counted_answers
from annotation.studies import importing, lifecycle
from annotation.studies.input_files import stored_files
from annotation.studies.offers import Offer
from annotation.studies.plans import TaskPlan
from annotation.studies.registry import criteria_of, definition_of, kind_of, summary_of
from annotation.studies.tasks import open_tasks
from annotation.systems import catalogue
from scoring.errors import InputError
from scoring.wording import counted

JOB = "grow"
OUTDATED = "The study has grown since this was priced, so nothing was added. Ask for the cost again."

State = Growth.State


def confirm(growth: Growth, actor: User | None = None, *, wait: bool = True) -> None:
    """A repeat adds nothing, but restarts a job that has failed. Without `wait`, a worker makes a large addition."""
    study, offer = growth.study, Offer.model_validate(growth.offer)
    here = wait or study.summary["tasks"] + offer.cost.judgments <= pricing.QUICK_TASKS
    judgments, last_task = counted_answers(study).count(), study.tasks.aggregate(last=Max("pk"))["last"]
    with transaction.atomic():
        study.refresh_from_db(from_queryset=Study.objects.select_for_update(no_key=True))
        growth.refresh_from_db()
        earlier = queue.latest(study, JOB)
        if growth.state == State.DONE or (growth.state != State.PROPOSED and earlier and earlier.pending):
            return
        if growth.state == State.PROPOSED:
            if pricing.next_number(study) != growth.number:
                raise InputError(OUTDATED)
            growth.is_look = pricing.is_look(study, offer, judgments)
            growth.state, growth.judgments, growth.last_task, growth.actor = State.STORING, judgments, last_task, actor
            growth.save()
        job = queue.reserve(study, JOB) if here else queue.enqueue(study, JOB)
    if here:
        with queue.running_here(job) as running:
            grow_in_background(running)
        growth.refresh_from_db()
        study.refresh_from_db()


def grow_in_background(running: queue.Running) -> None:
    study, batches = running.study, Batches(running.checkpoint)
    if (growth := study.growths.filter(state__in=Growth.UNDER_WAY).first()) is None:
        return
    if growth.state == State.STORING:
        plan = _store(study, growth, batches)
    else:
        planned = importing.plan(definition_of(study), stored_files(study))
        assert isinstance(planned, TaskPlan)
        plan = planned
    running.progress(0.7)
    vacancies.open_slots(study, plan.slots, batches)
    with running.finishing():
        _lock(study)
        _finish(study, growth)


def _store(study: Study, growth: Growth, batches: Batches) -> TaskPlan:
    batches.delete(planned_tasks(study).filter(pk__gt=growth.last_task))  # of an attempt that was cut short
    try:
        outlook = outlook_of(study, growth.settings, growth.contents())
        tasks = outlook.plan.prepare(study, outlook.new_tasks, batches)
    except InputError:  # such as for a live system that has been removed since
        with batches.turn():
            study.growths.filter(pk=growth.pk).update(state=State.PROPOSED, is_look=False)
        raise
    if outlook.first_criterion:
        unbounded = study.tasks.filter(last_criterion=None)
        batches.update(unbounded, lambda tasks: tasks.update(last_criterion=outlook.first_criterion))
    open_tasks(study, tasks, outlook.plan.slots, batches, open_slots=0, first_criterion=outlook.first_criterion)
    learn_sizes(*importing.QUEUE_TABLES)
    with batches.turn():
        _lock(study)
        _change_study(study, growth, outlook)
    return outlook.plan


def _lock(study: Study) -> None:
    Steering.objects.select_for_update(no_key=True).filter(study=study).first()
    study.refresh_from_db(from_queryset=Study.objects.select_for_update(no_key=True))


def _change_study(study: Study, growth: Growth, outlook: Outlook) -> None:
    """Settings that someone has changed meanwhile stay changed."""
    now, definition, summary = timezone.now(), lifecycle.revised(study, **growth.settings), outlook.summary
    if not asks_anew(definition):
        added = len(criteria_of(definition)) - len(criteria_of(definition_of(study)))
        summary.criteria_added_at = [*summary_of(study).criteria_added_at, *[now.isoformat()] * added]
    study.document, study.summary = definition.model_dump(mode="json"), summary.model_dump(mode="json")
    study.revision += 1
    study.save(update_fields=["document", "summary", "revision"])
    files = growth.files.order_by("pk")
    SourceFile.objects.bulk_create(SourceFile(study=study, name=file.name, blob_id=file.blob_id) for file in files)
    files.delete()
    growth.state, growth.added_at = State.OPENING, now
    growth.save(update_fields=["state", "added_at"])
    what = Offer.model_validate(growth.offer).in_words(past=True)
    detail = f"After {counted(growth.judgments, 'judgment')}: {what}."
    Event.objects.create(study=study, actor_id=growth.actor_id, action="grown", detail=detail)


def _finish(study: Study, growth: Growth) -> None:
    kind, offer = kind_of(study), Offer.model_validate(growth.offer)
    study.growths.filter(pk=growth.pk).update(state=State.DONE)
    queue.enqueue(study, "report")  # a fit that is under way is of the smaller study, and will be dropped
    kind.after_change(study)
    if offer.items or offer.systems:
        kind.after_import(study)
    if growth.reopen and study.state == Study.State.CLOSED:
        with suppress(InputError):  # a limit is still in the way, which the overview then says
            lifecycle.change_state(study, "launch", growth.actor, why="It has grown.")
    elif offer.systems and study.state == Study.State.OPEN:
        catalogue.load_ahead(study, trial=True)
