import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from annotation import worker_loop
from annotation.jobs import celery_app, queue
from annotation.models import Job, Project, Report
from annotation.results import fitting, stored
from annotation.studies.registry import KINDS
from annotation.systems import turns
from annotation.work import exclusions
from tests.builders import answer_next, make_study, start_rater

pytestmark = pytest.mark.django_db
LATER = timedelta(minutes=5)


@pytest.fixture
def rater():
    rater = start_rater(make_study(), "only")
    answer_next(rater)
    return rater


@pytest.fixture
def job(rater):
    return stored.refresh(rater.study)


def findings(document):
    return fitting.Findings(document, lambda: fitting.Fit(document, {}))


@pytest.fixture
def during_fit(monkeypatch):
    """Replaces the fit by whatever a test wants to happen while one runs."""

    def install(event):
        monkeypatch.setattr(fitting, "find", lambda *_: event() or findings({"raters": []}))
        monkeypatch.setattr(KINDS["pairwise"], "methods", lambda *_: "")

    return install


def state(job):
    job.refresh_from_db()
    return job.state, job.attempt


def test_asking_for_results_queues_one_job_and_fits_nothing(job):
    assert stored.refresh(job.study) == job
    assert (Job.objects.count(), Report.objects.count()) == (1, 0)


@pytest.mark.slow
def test_a_single_judgment_gives_a_whole_report_which_stays_until_the_next(job, rater):
    queue.run(job.pk)
    assert state(job) == ("done", 1)
    assert Report.objects.get().files.count() == 25  # three plots in five files, and five tables in two
    assert stored.refresh(job.study) is None
    answer_next(rater)
    assert stored.refresh(job.study, pause=LATER) is None
    assert stored.refresh(job.study).state == "queued"


def test_a_message_delivered_twice_runs_once(job, during_fit):
    fits = []
    during_fit(lambda: fits.append(1))
    queue.run(job.pk)
    queue.run(job.pk)
    assert fits == [1]


def test_a_job_whose_worker_died_is_requeued_and_at_last_fails_with_a_reason(job):
    Job.objects.update(state="running", attempt=1)
    queue.sweep()
    assert state(job) == ("running", 1)
    queue.sweep(timezone.now() + LATER)
    assert state(job) == ("queued", 1)
    Job.objects.update(state="running", attempt=3)
    queue.sweep(timezone.now() + 2 * LATER)
    assert (state(job), "worker stopped" in job.error) == (("failed", 3), True)


def test_a_worker_that_was_given_up_on_leaves_no_result(job, during_fit):
    during_fit(lambda: queue.sweep(timezone.now() + LATER))
    queue.run(job.pk)
    assert (state(job), Report.objects.count()) == (("queued", 1), 0)


def test_a_job_whose_study_is_deleted_as_it_starts_ends_quietly(job, monkeypatch, caplog):
    make_report = fitting.make_report

    def delete_first(running):
        Job.objects.filter(pk=job.pk).delete()
        running.job.study_id += 1  # no study has this id
        make_report(running)

    monkeypatch.setattr(fitting, "make_report", delete_first)
    queue.run(job.pk)
    assert not Report.objects.exists()
    assert [record.getMessage() for record in caplog.records if record.levelname == "ERROR"] == []


def test_a_fit_that_an_exclusion_overtook_is_dropped_for_a_new_one(job, rater, during_fit):
    during_fit(lambda: exclusions.exclude(rater, None))
    queue.run(job.pk)
    assert (Report.objects.count(), Job.objects.filter(state="queued").count()) == (0, 1)


def test_a_crash_is_a_failure_with_a_reason_and_is_not_retried_on_every_visit(job, during_fit):
    during_fit(lambda: 1 / 0)
    queue.run(job.pk)
    assert (state(job), "ZeroDivisionError" in job.error) == (("failed", 1), True)
    assert stored.refresh(job.study) == job


def test_a_job_outlives_a_broker_that_hangs(rater, monkeypatch, django_capture_on_commit_callbacks):
    called, released = threading.Event(), threading.Event()
    monkeypatch.setattr(celery_app.app, "send_task", lambda *_, **__: called.set() or released.wait())
    try:
        with django_capture_on_commit_callbacks(execute=True):
            job = queue.enqueue(rater.study, "report")
        assert called.wait(30)
    finally:
        released.set()
    assert queue.overlooked("batch", job.heartbeat_at) == queue.overlooked("chat", timezone.now() + LATER) == []
    assert queue.overlooked("batch", timezone.now() + LATER) == [job.pk]
    with queue.BATCH_LANES["fits"]:
        assert queue.overlooked("batch", timezone.now() + LATER) == []


def test_a_job_that_loses_the_database_is_run_again_rather_than_failed(job, during_fit):
    def lose():
        raise OperationalError("database or disk is full")

    during_fit(lose)
    queue.run(job.pk)
    assert state(job) == ("queued", 1)
    queue.run(job.pk)
    queue.run(job.pk)
    assert (state(job), "disk full" in job.error) == (("failed", 3), True)


def test_a_faulty_statement_is_no_outage(job, during_fit):
    during_fit(lambda: connection.cursor().execute("SELECT nonsense"))
    queue.run(job.pk)
    assert (state(job), "Unexpected OperationalError" in job.error) == (("failed", 1), True)


def test_a_silent_reply_is_requeued_while_its_rater_still_waits(job):
    reply = job.study.jobs.create(name="reply", heartbeat_at=timezone.now())
    Job.objects.update(state="running", attempt=1)
    queue.sweep(timezone.now() + turns.PATIENCE / 2)
    assert (state(reply), state(job)) == (("queued", 1), ("running", 1))


def test_batch_workers_take_turns_at_a_study(job, monkeypatch):
    monkeypatch.setattr(fitting, "make_report", lambda running: None)
    elsewhere = job.study.jobs.create(name="bundle", state="running", heartbeat_at=timezone.now())
    queue.run_in_lane(job.pk)
    assert state(job) == ("queued", 0)
    Job.objects.filter(pk=elsewhere.pk).update(name="import")  # which has another lane
    queue.run_in_lane(job.pk)
    assert state(job) == ("done", 1)


@pytest.mark.parametrize(("trouble", "first_sweep"), [("none", 0), ("outage", 15), ("stall", 10 + 15)])
def test_after_an_outage_other_workers_get_time_to_show_life(trouble, first_sweep, monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr(worker_loop, "time", clock)
    monkeypatch.setattr(worker_loop, "close_old_connections", lambda: None)

    def chore():
        if clock.now == 0 and trouble == "outage":
            raise OperationalError("the connection is closed")
        clock.sleep(10 if clock.now == 0 and trouble == "stall" else 0)

    with pytest.raises(SystemExit):
        worker_loop._work_forever({chore: 1, sys.exit: 5}, sweep=sys.exit)
    assert clock.now == first_sweep


def test_only_old_finished_replies_are_forgotten(job):
    for name, reached in (("reply", "done"), ("reply", "queued"), ("report", "done")):
        job.study.jobs.create(name=name, state=reached, heartbeat_at=timezone.now())
    queue.forget_old_replies()
    assert Job.objects.count() == 4
    queue.forget_old_replies(timezone.now() + timedelta(days=2))
    assert Job.objects.count() == 3 and not Job.objects.filter(name="reply", state="done").exists()


@pytest.mark.django_db(transaction=True)
def test_a_running_job_shows_life_and_progress(job, monkeypatch):
    def watch():
        for _ in range(500):
            if seen := Job.objects.filter(progress=0.25, state="running").count():
                break
            time.sleep(0.01)
        connection.close()
        return seen

    def slow_fit(study, progress):
        progress(0.25)
        with ThreadPoolExecutor() as elsewhere:  # the fit's own connection sees a snapshot
            return findings({"analysis": {}, "raters": [], "seen": elsewhere.submit(watch).result()})

    monkeypatch.setattr(queue, "HEARTBEAT_SECONDS", 0.01)
    monkeypatch.setattr(fitting, "find", slow_fit)
    monkeypatch.setattr(KINDS["pairwise"], "methods", lambda *_: "")
    queue.run(job.pk)
    assert Report.objects.get().document["seen"] == 1


@pytest.mark.django_db(transaction=True)
def test_plots_are_drawn_after_the_snapshot_has_ended(job, monkeypatch):
    def rename():
        Project.objects.update(name="Renamed meanwhile")
        connection.close()

    def draw(*_):
        with ThreadPoolExecutor() as elsewhere:
            elsewhere.submit(rename).result()
        return {"seen.txt": Project.objects.get().name.encode()}

    monkeypatch.setattr(KINDS["pairwise"], "files", draw)
    queue.run(job.pk)
    assert Report.objects.get().files.get(name="seen.txt").content == b"Renamed meanwhile"


def test_a_handler_that_cannot_be_imported_fails_at_once_with_its_reason(job, monkeypatch):
    monkeypatch.setitem(queue.HANDLERS, "report", ("annotation.absent.handler", "fits"))
    queue.run(job.pk)
    assert (state(job), "ModuleNotFoundError" in job.error) == (("failed", 1), True)
