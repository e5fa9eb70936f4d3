"""annotation.db.fast_rows and the backend under it, with the ORM as the reference."""

import errno
import os
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import pytest
from django.db import IntegrityError, close_old_connections, connection, transaction
from django.forms import model_to_dict

from annotation.db.fast_rows import fetch, fetch_one, fetch_or_create, insert, update, update_each
from annotation.db.statements import rows
from annotation.models import Assignment, Job, Participant, Project
from annotation.results import monitoring
from annotation.work import enrolment as steps
from tests.builders import answer_next, choose, make_study, start_rater, task_token, work_through
from tests.concurrency.meetings import interrupt

TEXT = '100% "sure" \'; -- %s %(name)s \\ ñ 😀\n'
MOMENT = datetime(2027, 3, 8, 9, 30, 15, 123456, UTC)
only_on_postgresql = pytest.mark.parametrize("real_database", ["postgresql"], indirect=True)
only_on_sqlite = pytest.mark.parametrize("real_database", ["sqlite"], indirect=True)


def new_job(**fields):
    return insert(Job(name="report", heartbeat_at=MOMENT, **fields))


def test_what_is_inserted_reads_back_the_same_either_way(project):
    arguments = {TEXT: [1, 2.5, None, True, 2**40]}
    job = new_job(project=project, error=TEXT, arguments=arguments, progress=0.1)
    for stored in (Job.objects.get(pk=job.pk), fetch_one(Job, "error = %s", TEXT)):
        assert (stored.error, stored.arguments, stored.progress) == (TEXT, arguments, 0.1)
        assert (stored.heartbeat_at, stored.created_at) == (MOMENT, job.created_at)
        assert model_to_dict(stored) == model_to_dict(job)
    job.save()
    assert Job.objects.filter(error=TEXT).count() == 1


def test_rows_are_updated_together_each_with_its_own_values(project):
    jobs = [new_job(), new_job(), new_job(attempt=1), new_job(state="done")]
    values = [{"id": job.pk, "attempt": 0, "error": f"{n}{TEXT}", "progress": n / 8} for n, job in enumerate(jobs)]
    new_job()
    later = MOMENT.replace(year=2028)
    update_each(Job, values, "state = 'queued'", "attempt", heartbeat_at=later)
    assert list(Job.objects.order_by("pk").values_list("error", "progress", "heartbeat_at")) == [
        (f"0{TEXT}", 0, later),
        (f"1{TEXT}", 0.125, later),
        *[("", 0, MOMENT)] * 3,
    ]


@only_on_postgresql
def test_a_locked_row_does_not_hold_up_the_rest(project):
    locked, free = new_job(), new_job()
    with connection.Database.connect(**connection.get_connection_params()) as other:
        other.execute("UPDATE annotation_job SET progress = 1 WHERE id = %s", [locked.pk])
        update_each(Job, [{"id": job.pk, "error": "changed"} for job in (locked, free)], "TRUE")
    assert list(Job.objects.filter(error="changed")) == [free]


def test_a_joined_row_may_be_absent(project):
    owned, loose = new_job(project=project), new_job()
    found = fetch(Job, "job.id IN (%s, %s) ORDER BY job.id", owned.pk, loose.pk, along="project", defer="arguments")
    assert Job.project.is_cached(found[0]) and model_to_dict(found[0].project) == model_to_dict(project)
    assert (found[1].pk, found[1].project) == (loose.pk, None)
    assert found[0].get_deferred_fields() == {"arguments"}


def test_an_update_needs_its_condition_and_changes_one_row(project):
    job, other = new_job(), new_job()
    assert not update(job, "attempt = %s", 1, error="late")
    assert job.error == ""
    assert update(job, "attempt = %s OR state = 'queued'", 1, error="now", project_id=project.pk, arguments={"a": 1})
    assert model_to_dict(Job.objects.get(pk=job.pk)) == model_to_dict(job)
    assert (job.error, job.project, Job.objects.get(pk=other.pk).error) == ("now", project, "")


def test_two_who_create_at_once_get_one_row(project):
    person, got = {"project_id": project.pk, "source": "open", "external_id": "twice"}, []

    def create():
        got.append(fetch_or_create(Participant, person).pk)

    interrupt(create, create, lambda: None)
    assert got == [Participant.objects.get(external_id="twice").pk] * 2


def test_another_broken_rule_is_not_taken_for_a_repeat(project):
    with pytest.raises(IntegrityError):
        fetch_or_create(Participant, {"project_id": project.pk, "source": "open", "external_id": "a"}, pseudonym=None)


@only_on_postgresql
def test_only_plain_statements_are_prepared(project):
    fetch(Project, "name = %s", "Lab")
    for _ in range(10):
        Project.objects.filter(name="by the ORM").count()
    prepared = [statement for (statement,) in rows("SELECT statement FROM pg_prepared_statements", [])]
    assert any(each.endswith("WHERE name = $1") for each in prepared)
    assert not any("COUNT" in each for each in prepared)


@only_on_postgresql
def test_a_connection_that_the_server_ended_is_replaced_before_the_next_request(real_database):
    def request():
        close_old_connections()
        return rows("SELECT pg_backend_pid()", [])[0][0]

    first = request()
    assert request() == first
    other = connection.copy()
    with other.cursor() as cursor:
        cursor.execute("SELECT pg_terminate_backend(%s, 5000)", [first])
    other.close()
    assert request() != first


@only_on_postgresql
def test_a_new_study_is_not_read_whole_for_what_the_planner_learnt_of_its_pilot(project):
    pilot = make_study(project, slug="pilot", items=10)
    for name in ("one", "two"):
        work_through(start_rater(pilot, name))
    connection.cursor().execute("ANALYZE")
    rater = start_rater(make_study(project, slug="main", items=1000), "three")
    read = "SELECT idx_tup_fetch + seq_tup_read FROM pg_stat_xact_user_tables WHERE relname = 'annotation_task'"
    with transaction.atomic():
        [(before,)] = rows(read, [])
        for _ in range(10):
            answer_next(rater)
        [(after,)] = rows(read, [])
    assert 10 < after - before < 1000  # the study has 3,000 tasks


def test_the_median_session_is_right_to_the_millisecond(project):
    study = make_study(project)
    for number, seconds in enumerate((86_400.25, 61.5, 0.125)):
        rater = start_rater(study, f"rater-{number}", now=MOMENT)
        answer_next(rater, now=MOMENT)
        steps.stop_working(rater)
        steps.finish(rater, now=MOMENT + timedelta(seconds=seconds))
    assert monitoring.progress(study).median_session_seconds == 61.5


@pytest.fixture
def answering(project, client):
    """Sends a rater's answer as the page does."""
    rater = start_rater(make_study(project), "rater")
    task = task_token(client.get(rater.personal_link, follow=True).text)
    form = choose() | {"action": "answer", "task": task}
    return partial(client.post, rater.study.link, form, headers={"HX-Request": "true"})


@only_on_sqlite
def test_an_answer_and_the_next_lease_are_synced_together_before_the_reply(answering, monkeypatch):
    synced = []

    def sync(descriptor):
        assert os.path.samestat(os.fstat(descriptor), Path(f"{connection.settings_dict['NAME']}-wal").stat())
        synced.append((connection.in_atomic_block, sorted(Assignment.objects.values_list("state", flat=True))))

    monkeypatch.setattr(os, "fdatasync", sync, raising=False)
    assert answering().status_code == 200
    assert synced == [(False, ["done", "leased"])]
    assert rows("PRAGMA synchronous", []) == [(2,)]  # full again


@only_on_sqlite
def test_a_log_that_has_grown_shrinks_again_and_keeps_nothing_that_was_deleted(real_database):
    log = Path(f"{connection.settings_dict['NAME']}-wal")
    new_job(error="x" * 10_000_000 + "confidential")
    assert b"confidential" in log.read_bytes()
    Job.objects.all().delete()
    new_job()
    assert log.stat().st_size < 5_000_000
    assert b"confidential" not in log.read_bytes()


@only_on_sqlite
def test_an_answer_that_cannot_be_synced_is_not_acknowledged(answering, client, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.EIO, "Input/output error")

    client.raise_request_exception = False
    with monkeypatch.context() as broken:
        broken.setattr(os, "fdatasync", fail, raising=False)
        assert answering().status_code == 503
    assert answering().status_code == 200
    assert Assignment.objects.filter(state="done").count() == 1
