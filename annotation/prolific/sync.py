"""Brings Prolific's submissions in, and frees the work of those who gave up."""

from collections import Counter
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotation import jobs
from annotation.assignment import lock
from annotation.enrolment import leave
from annotation.models import Enrolment, Event, Job, Participant, ProlificStudy, ProlificSubmission, Study
from annotation.prolific import links
from annotation.prolific.accounts import client_for
from annotation.prolific.replies import RemoteSubmission

JOB = "prolific_sync"
SYNC_EVERY = timedelta(minutes=3)
Stage = Enrolment.Stage


def request_sync(study: Study) -> Job:
    link = links.require_link(study)
    client_for(study.project)  # a missing token is better said now than in a failed job
    ProlificStudy.objects.filter(pk=link.pk).update(sync_asked_at=timezone.now())
    return jobs.enqueue(study, JOB)


def sync_live_studies(now: datetime | None = None) -> None:
    """Enqueue the syncs that are due. It takes one query when none is, and several workers may call it at once."""
    now = now or timezone.now()
    due = Q(sync_asked_at=None) | Q(sync_asked_at__lt=now - SYNC_EVERY)
    # An open study's draft counts, because it can be published on Prolific's own site.
    live = ~Q(status=ProlificStudy.COMPLETED) & (
        ~Q(status=ProlificStudy.UNPUBLISHED) | Q(study__state=Study.State.OPEN)
    )
    linked = ProlificStudy.objects.filter(study__project__prolific_account__isnull=False).exclude(remote_id="")
    for link in linked.filter(due, live).select_related("study"):
        if ProlificStudy.objects.filter(due, pk=link.pk).update(sync_asked_at=now):
            jobs.enqueue(link.study, JOB)


def sync_in_background(running: jobs.Running) -> None:
    study = running.study
    # There is one every few minutes, so they would pile up. The newest stay for whoever is polling them.
    ended = study.jobs.filter(name=JOB, state__in=[Job.State.DONE, Job.State.FAILED])
    ended.filter(created_at__lt=timezone.now() - timedelta(hours=1)).delete()
    link, client = links.require_link(study), client_for(study.project)
    # The study first: once it reads as completed, no later sync comes for what the list would have missed.
    described = links.description(client, client.study(link.remote_id))
    running.progress(0.2)
    rows = client.submissions(link.remote_id)
    running.progress(0.8)
    unmatched = _store(study, rows)
    with running.finishing():
        ProlificStudy.objects.filter(pk=link.pk).update(**described, unmatched=unmatched, synced_at=timezone.now())


def _store(study: Study, rows: list[RemoteSubmission]) -> Counter[str]:
    """Returns how many rows of each status match no enrolment."""
    enrolments = study.enrolments.filter(participant__source=Participant.Source.PROLIFIC)
    ours = {
        (each.submission_id, each.participant.external_id): each
        for each in enrolments.select_related("participant", "prolific_submission")
    }
    unmatched: Counter[str] = Counter()
    for row in rows:
        enrolment = ours.get((row.id, row.participant))
        if enrolment is None:
            unmatched[row.status] += 1
        elif _is_news(enrolment, row):
            _record(enrolment, row)
    return unmatched


def _is_news(enrolment: Enrolment, row: RemoteSubmission) -> bool:
    known = getattr(enrolment, "prolific_submission", None)
    return known is None or (known.status, known.code, known.seconds) != (row.status, row.code, row.time_taken)


@transaction.atomic
def _record(enrolment: Enrolment, row: RemoteSubmission) -> None:
    """A transaction for each person, so that a long list doesn't hold up those who are answering."""
    if not Enrolment.objects.filter(pk=enrolment.pk, submission_id=row.id).update(verified=True):
        return  # erased or replaced since the list was read
    lock(enrolment)
    facts = {"status": row.status, "code": row.code, "seconds": row.time_taken}
    ProlificSubmission.objects.update_or_create(enrolment=enrolment, defaults=facts)
    if row.status in ProlificSubmission.GIVEN_UP and not enrolment.has_left:
        # Only someone who did every task gets the code that pays. The others' code asks for a return.
        leave(enrolment, Stage.FINISHED if enrolment.stage == Stage.COMMENTS else Stage.GAVE_UP)
        detail = f"{row.status.capitalize()} on Prolific. Their answers so far are kept."
        rater = enrolment.participant.pseudonym
        Event.objects.create(study=enrolment.study, action="freed the work of", rater=rater, detail=detail)
