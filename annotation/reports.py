"""Keeps a study's results up to date. Requests only ever read them, or ask for a job."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from annotation import jobs, kinds
from annotation.models import Assignment, Job, Report, Study, Task

PAUSE_AFTER_FAILURE = timedelta(minutes=5)


def counted_answers(study: Study) -> QuerySet[Assignment]:
    return Assignment.objects.filter(task__study=study, task__role=Task.Role.REGULAR, state=Assignment.State.DONE)


def stored_report(study: Study) -> Report | None:
    return Report.objects.filter(study=study).first()


def is_current(study: Study, report: Report | None) -> bool:
    judgments = counted_answers(study).count()
    if report is None:
        return judgments == 0
    if (report.revision, report.judgments) != (study.revision, judgments):
        return False
    return not kinds.kind_of(study).is_behind(study, report.document)


def refresh(study: Study, pause: timedelta = timedelta(0)) -> Job | None:
    """Have the results refitted if they are out of date, but no sooner than `pause` after the last fit.

    Gives the job that is under way, or that has just failed.
    """
    job = jobs.latest(study, "report")
    if job and job.pending:
        return job
    if is_current(study, stored_report(study)):
        return None
    if job and job.state == Job.State.FAILED and timezone.now() - job.heartbeat_at < PAUSE_AFTER_FAILURE:
        return job
    if job and timezone.now() - job.heartbeat_at < pause:
        return None
    return jobs.enqueue(study, "report")


def download_name(study: Study, name: str) -> str:
    return f"{study.slug}{'-simulated' if study.simulated else ''}-{name}"
