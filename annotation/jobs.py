"""Background jobs that survive a lost message, a killed worker and being delivered twice."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from annotation.models import Job, Study
from scoring.errors import InputError

log = logging.getLogger(__name__)

# Each job's handler and queue. A handler takes a Running and is safe to run twice.
HANDLERS = {
    "report": ("annotation.reports.make_report", "batch"),
    "rehearse": ("annotation.rehearsal.rehearse_in_background", "batch"),
    "prolific_sync": ("annotation.prolific.sync.sync_in_background", "chat"),
}
HEARTBEAT_SECONDS = 1.0
STALE_AFTER = timedelta(seconds=45)
MAX_ATTEMPTS = 3
State = Job.State


class Superseded(Exception):
    """The job was given to another worker, or its study is gone, so this attempt must leave no result."""


class Running:
    """One attempt at a job, as its handler sees it."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.share = 0.0

    def progress(self, share: float) -> None:
        self.share = share

    def row(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, attempt=self.job.attempt, state=State.RUNNING)

    @contextmanager
    def finishing(self) -> Iterator[None]:
        """The transaction in which to store a result: it commits only for the current attempt."""
        with transaction.atomic():
            if not self.row().update(state=State.DONE, progress=1):
                raise Superseded
            yield


def enqueue(study: Study, name: str, **arguments: Any) -> Job:
    """Ask for a job, unless the same one is waiting already."""
    waiting = study.jobs.filter(name=name, state=State.QUEUED)
    if job := next((each for each in waiting if each.arguments == arguments), None):
        return job
    job = Job.objects.create(study=study, name=name, arguments=arguments, heartbeat_at=timezone.now())
    transaction.on_commit(lambda: _wake_worker(job))
    return job


def latest(study: Study, name: str) -> Job | None:
    return study.jobs.filter(name=name).order_by("pk").last()


def run(job_id: int) -> None:
    claimed = Job.objects.filter(pk=job_id, state=State.QUEUED).update(
        state=State.RUNNING, attempt=F("attempt") + 1, heartbeat_at=timezone.now(), progress=0
    )
    if not claimed:
        return
    running = Running(Job.objects.select_related("study").get(pk=job_id))
    handler: Callable[[Running], None] = import_string(HANDLERS[running.job.name][0])
    try:
        with _heartbeat(running):
            handler(running)
        running.row().update(state=State.DONE, progress=1)
    except Superseded:
        log.info("Job %s went on elsewhere", job_id)
    except InputError as error:
        running.row().update(state=State.FAILED, error=str(error))
    except Exception as error:
        log.exception("Job %s failed", job_id)
        running.row().update(state=State.FAILED, error=f"Unexpected {type(error).__name__}; see the server's log.")


def sweep(now: datetime | None = None) -> None:
    """Requeue jobs whose worker died, and repeat the call for jobs whose message was lost."""
    now = now or timezone.now()
    silent = Job.objects.filter(heartbeat_at__lt=now - STALE_AFTER)
    silent.filter(state=State.RUNNING, attempt__gte=MAX_ATTEMPTS).update(
        state=State.FAILED,
        error=f"Its worker stopped {MAX_ATTEMPTS} times. Check the server's memory and log.",
    )
    silent.filter(state=State.RUNNING).update(state=State.QUEUED)
    for job in silent.filter(state=State.QUEUED):
        if silent.filter(pk=job.pk, state=State.QUEUED).update(heartbeat_at=now):
            _wake_worker(job)


def _wake_worker(job: Job) -> None:
    from annotation.tasks import run_job  # Celery is slow to import, and most requests never need it

    try:
        run_job.apply_async([job.pk], queue=HANDLERS[job.name][1], retry=False)
    except Exception as error:
        log.warning("Job %s waits for the next sweep, as the broker is unreachable: %s", job.pk, type(error).__name__)


@contextmanager
def _heartbeat(running: Running) -> Iterator[None]:
    over = threading.Event()

    def beat() -> None:
        while not over.wait(HEARTBEAT_SECONDS):
            try:
                running.row().update(heartbeat_at=timezone.now(), progress=running.share)
            except Exception as error:
                log.warning("Job %s missed a heartbeat: %s", running.job.pk, error)
                connection.close()
        connection.close()

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()
