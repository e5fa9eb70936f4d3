"""Background jobs that survive a lost message, a killed worker and being delivered twice."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import Any

from django import db
from django.db import connection, transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.module_loading import import_string

from annotation.db.batches import Batches
from annotation.db.fast_rows import fetch_one, insert, update, update_each
from annotation.db.outages import is_outage
from annotation.db.statements import rows
from annotation.jobs.patience import patiently
from annotation.models import Job, Project, Study
from scoring.errors import InputError
from scoring.phrases import phrase
from scoring.systems.base import SystemFailure

log = logging.getLogger(__name__)

# Each job's handler and lane. A handler takes a Running and is safe to run twice. Study kinds add their own.
HANDLERS = {
    "reply": ("annotation.work.replying.reply_in_background", "chat"),
    "load_system": ("annotation.work.replying.load_in_background", "chat"),
    "prolific_sync": ("annotation.prolific.sync.sync_in_background", "chat"),
    "import": ("annotation.studies.importing.import_in_background", "imports"),
    "summarise": ("annotation.studies.lifecycle.summarise_in_background", "imports"),
    "price": ("annotation.growth.pricing.price_in_background", "imports"),
    "grow": ("annotation.growth.adding.grow_in_background", "imports"),
    "tidy": ("annotation.studies.removal.tidy_in_background", "imports"),
    "reckon": ("annotation.results.reckonings.reckon_in_background", "imports"),
    "report": ("annotation.results.fitting.make_report", "fits"),
    "bundle": ("annotation.results.report.jobs.make_bundle", "fits"),
    "rehearse": ("annotation.results.rehearsal.rehearse_in_background", "fits"),
    "generalisation_table": ("annotation.datasets.jobs.draw_table", "fits"),
    "score_submissions": ("annotation.competitions.jobs.score_submissions", "models"),
    "run_on_dataset": ("annotation.datasets.jobs.run_on_dataset", "models"),
    "evaluate_parser": ("annotation.calendars.jobs.evaluate_parser", "models"),
}
# The batch worker runs one job of each of these lanes at a time. So only one holds a model in memory, only one
# draws, which Matplotlib needs, and an hour of scoring doesn't hold up a ranking or an import.
BATCH_LANES = {"fits": threading.Lock(), "models": threading.Lock(), "imports": threading.Lock()}
HEARTBEAT_SECONDS = 1.0
STALE_AFTER = timedelta(seconds=45)
REPLY_STALE_AFTER = timedelta(seconds=15)  # so that a second attempt ends within a rater's patience
OVERLOOKED_AFTER = timedelta(seconds=1)
KEEP_REPLIES = timedelta(days=1)
MAX_ATTEMPTS = 3
CANCELLED, STOPPED = "It was cancelled.", "It was stopped."
State = Job.State
stopping = threading.Event()  # this worker has been told to stop
paying: set["Running"] = set()  # its attempts whose calls cost money, and which it lets end first


class Superseded(Exception):
    """The job was given to another worker, or its study is gone, so this attempt must leave no result."""


class HandedBack(Exception):
    """Its worker is stopping, so another goes on with the job."""


class Running:
    """One attempt at a job, as its handler sees it."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.share = 0.0
        self.finished = False

    @property
    def study(self) -> Study:
        try:
            study = self.job.study
        except Study.DoesNotExist:
            raise Superseded from None
        assert study is not None
        return study

    def progress(self, share: float) -> None:
        self.share = share

    def record(self, **changes: Any) -> bool:
        """Change the job, unless this attempt is over."""
        return update(self.job, "attempt = %s AND state = 'running'", self.job.attempt, **changes)

    @contextmanager
    def finishing(self) -> Iterator[None]:
        """The transaction in which to store a result: it commits only for the current attempt."""
        with transaction.atomic():
            if not self.record(state=State.DONE, progress=1):
                raise Superseded
            yield
        self.finished = True

    @contextmanager
    def checkpoint(self) -> Iterator[None]:
        """As `finishing`, for a part of the result that a later attempt can go on from."""
        with transaction.atomic():
            if not self.record(heartbeat_at=timezone.now(), progress=self.share):
                raise Superseded
            yield


def enqueue(owner: Study | Project | None, name: str, **arguments: Any) -> Job:
    """Ask for a job, unless the same one is waiting already."""
    waiting = (owner.jobs if owner else Job.objects).filter(name=name, state=State.QUEUED)
    if job := next((each for each in waiting if each.arguments == arguments and _hold_back(each)), None):
        return job
    return add(name, arguments, **{"study" if isinstance(owner, Study) else "project": owner})


def add(name: str, arguments: dict[str, Any], **owner: Any) -> Job:
    """For a job that can't be waiting already."""
    job = insert(Job(name=name, arguments=arguments, heartbeat_at=timezone.now(), **owner))
    if name != "reply":  # see `new_replies`
        transaction.on_commit(lambda: _wake_worker(job))
    return job


def reserve(study: Study, name: str) -> Job:
    """A job for the caller to do itself, in `running_here`. A worker takes it over only if the caller fails or dies."""
    return insert(Job(study=study, name=name, state=State.RUNNING, heartbeat_at=timezone.now()))


@contextmanager
def running_here(job: Job) -> Iterator[Running]:
    running = Running(job)
    try:
        with _heart.beating_for(running):
            yield running
    except Superseded:
        raise InputError(
            "The study was deleted meanwhile, or a worker has taken this over. Look at it again."
        ) from None
    except BaseException:
        with suppress(db.Error):  # the sweep will then see to it
            running.record(state=State.QUEUED)
        raise


def _hold_back(job: Job) -> bool:
    """Keep a waiting job from starting until the caller's changes are committed, or it would miss them.

    False if it has started, or if someone else holds it: waiting for them could deadlock.
    """
    if not connection.in_atomic_block:
        return True
    return Job.objects.select_for_update(skip_locked=True, no_key=True).filter(pk=job.pk, state=State.QUEUED).exists()


def latest(owner: Study | Project, name: str) -> Job | None:
    return owner.jobs.filter(name=name).order_by("pk").last()


def cancel_all(study: Study) -> None:
    """Call it before locking the study: a job locks its own row first, so the other order would deadlock."""
    study.jobs.filter(state__in=[State.QUEUED, State.RUNNING]).update(state=State.FAILED, error=CANCELLED)


def run_in_lane(job_id: int) -> None:
    """Run a job unless its lane is busy. Whoever leaves a lane calls the next job that waits for it."""
    job = _queued(job_id)
    if job is None or stopping.is_set():
        return
    lane = HANDLERS[job.name][1]
    if lane not in BATCH_LANES:
        if _claim(job):
            _attempt(job)
    elif BATCH_LANES[lane].acquire(blocking=False):
        names = [name for name in HANDLERS if HANDLERS[name][1] == lane]
        try:
            if not _claim_alone(job, names):
                return
            _attempt(job)
        finally:
            BATCH_LANES[lane].release()
        if waiting := Job.objects.filter(state=State.QUEUED, name__in=names).order_by("pk").first():
            _wake_worker(waiting)


def run(job_id: int) -> None:
    if (job := _queued(job_id)) and _claim(job):
        _attempt(job)


def _queued(job_id: int) -> Job | None:
    return fetch_one(Job, "id = %s AND state = 'queued'", job_id)


def _claim(job: Job) -> bool:
    claim = {"state": State.RUNNING, "attempt": job.attempt + 1, "heartbeat_at": timezone.now(), "progress": 0}
    return update(job, "state = 'queued' AND attempt = %s", job.attempt, **claim)


@transaction.atomic
def _claim_alone(job: Job, lane: list[str]) -> bool:
    """Among several batch workers, a study's jobs in one lane still take turns, and so do two of the same job."""
    same = Q(name=job.name, project=job.project_id, arguments=job.arguments)
    rivals = Job.objects.filter(Q(study=job.study_id, name__in=lane) if job.study_id else same)
    pending = rivals.filter(state__in=[State.QUEUED, State.RUNNING]).select_for_update(no_key=True).order_by("pk")
    return State.RUNNING not in pending.values_list("state", flat=True) and _claim(job)


def _attempt(job: Job) -> None:
    running = Running(job)
    try:
        with _heart.beating_for(running):
            handler: Callable[[Running], None] = import_string(HANDLERS[job.name][0])
            handler(running)
        if not running.finished:
            running.record(state=State.DONE, progress=1)
    except HandedBack:
        _end_attempt(running, State.QUEUED)
    except Superseded:
        log.info("Job %s went on elsewhere", job.pk)
    except (InputError, SystemFailure) as error:
        _end_attempt(running, State.FAILED, str(error))
    except Exception as error:
        if not is_outage(error):
            log.exception("Job %s failed", job.pk)
            _end_attempt(running, State.FAILED, unexpected(error))
            return
        log.warning("Job %s lost the database or ran out of disk: %s", job.pk, error)
        if job.attempt < MAX_ATTEMPTS:
            _end_attempt(running, State.QUEUED)
        else:
            _end_attempt(
                running, State.FAILED, "The database was unavailable or the disk full. Check both and the log."
            )
    finally:
        paying.discard(running)


def _end_attempt(running: Running, state: Job.State, error: str = "") -> None:
    patiently(lambda: running.record(state=state, error=error.replace("\0", ""), heartbeat_at=timezone.now()))


def unexpected(error: Exception) -> str:
    """Only the type, since the message of an error that nobody foresaw could hold anything."""
    return phrase("Unexpected %(name)s; see the server's log.", name=type(error).__name__)


def sweep(now: datetime | None = None, *, by_worker_of: str | None = None) -> None:
    """Requeue jobs whose worker died.

    An overloaded worker's heartbeat can come late, and a reply that is asked for again is paid for again. So a worker
    leaves its own jobs alone, and only a chat worker judges replies.
    """
    now = now or timezone.now()
    stale = Q(heartbeat_at__lt=now - STALE_AFTER) | Q(name="reply", heartbeat_at__lt=now - REPLY_STALE_AFTER)
    silent = Job.objects.filter(stale, state=State.RUNNING)
    if by_worker_of:
        with _heart.lock:
            silent = silent.exclude(pk__in=[each.job.pk for each in _heart.jobs])
        silent = silent if by_worker_of == queue_of("reply") else silent.exclude(name="reply")
    if silent.exists():  # an update would take SQLite's write lock even with nothing to do
        silent.filter(attempt__gte=MAX_ATTEMPTS).update(
            state=State.FAILED,
            error=phrase(
                "Its worker stopped %(count)s times. Check the server's memory, disk and log.", count=MAX_ATTEMPTS
            ),
        )
        silent.update(state=State.QUEUED)


def forget_old_replies(now: datetime | None = None) -> None:
    """There is a job for every turn of every chat, and the turn itself keeps all that matters."""
    before = (now or timezone.now()) - KEEP_REPLIES
    Batches().delete(Job.objects.filter(name="reply", state__in=[State.DONE, State.FAILED], heartbeat_at__lt=before))


def queue_of(name: str) -> str:
    return "batch" if HANDLERS[name][1] in BATCH_LANES else "chat"


def overlooked(queue: str, now: datetime | None = None) -> list[int]:
    """Jobs that could run but have not started: their message was lost, or the broker is down."""
    busy = [lane for lane, lock in BATCH_LANES.items() if lock.locked()]
    names = [name for name, (_, lane) in HANDLERS.items() if queue_of(name) == queue and lane not in busy]
    waiting = Job.objects.filter(state=State.QUEUED, heartbeat_at__lt=(now or timezone.now()) - OVERLOOKED_AFTER)
    return list(waiting.filter(name__in=names).order_by("pk").values_list("pk", flat=True)[:100])


def new_replies() -> list[int]:
    """Someone is waiting for these, so the chat worker looks for them many times a second, and needs no message."""
    statement = "SELECT id FROM annotation_job WHERE state = 'queued' AND name = 'reply' AND attempt = 0 ORDER BY id"
    return [job_id for (job_id,) in rows(statement, [])]


def _wake_worker(job: Job) -> None:
    from annotation.jobs.celery_app import call_worker  # Celery is slow to import, and most requests never need it

    call_worker(job.pk, queue_of(job.name))


class _Heart:
    """One thread shows life for all of a process's jobs, for as long as it has any."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.jobs: set[Running] = set()

    @contextmanager
    def beating_for(self, running: Running) -> Iterator[None]:
        with self.lock:
            if not self.jobs:
                self.over = threading.Event()
                self.thread = threading.Thread(target=self._beat, args=[self.over], daemon=True)
                self.thread.start()
            self.jobs.add(running)
        try:
            yield
        finally:
            with self.lock:
                self.jobs.remove(running)
                is_last, over, thread = not self.jobs, self.over, self.thread
            if is_last:
                over.set()
                thread.join()

    def _beat(self, over: threading.Event) -> None:
        while not over.wait(HEARTBEAT_SECONDS):
            with self.lock:
                own = [{"id": each.job.pk, "attempt": each.job.attempt, "progress": each.share} for each in self.jobs]
            try:
                # One that was stopped goes on showing life until it has ended: see `Judge.held_by`.
                update_each(Job, own, "state IN ('running', 'failed')", "attempt", heartbeat_at=timezone.now())
            except Exception as error:
                log.warning("The running jobs missed a heartbeat: %s", error)
                connection.close()
        connection.close()


_heart = _Heart()
