"""Fixtures and builders for the Prolific tests."""

import threading

import httpx
import pytest
from django.apps import apps
from django.db import connection

from annotation.models import Job
from annotation.prolific import accounts, client, entry, publishing, sync, verification
from annotation.work import enrolment as steps
from scoring.errors import InputError
from tests.builders import make_study, run_jobs, work_through
from tests.prolific_stand_in import TOKEN, StandIn

PAY = {"reward": "1.50", "minutes": 10}
WORDS = {"name": "Compare replies", "description": "Say which of two replies is better."}


@pytest.fixture
def prolific(db, settings, monkeypatch):
    """The stand-in. Any call to it from inside a transaction fails the test."""
    send, in_transactions = httpx.request, []

    def checked(method, url, **options):
        if any(not block._from_testcase for block in connection.atomic_blocks):
            in_transactions.append(url)
        return send(method, url, **options)

    monkeypatch.setattr(httpx, "request", checked)
    monkeypatch.setattr(client, "BACK_OFF_SECONDS", (0, 0))
    monkeypatch.setattr(verification, "signing_keys", verification.SigningKeys())
    settings.PUBLIC_URL = "https://rate.example.org"
    with StandIn() as stand_in:
        settings.PROLIFIC_URL = stand_in.url
        yield stand_in
    assert in_transactions == []


def new_study(*, token=True, **settings):
    study = make_study(**{"entry": "prolific", "tasks_per_rater": 2, "pay": PAY, **settings})
    if token:
        accounts.set_token(study.project, TOKEN)
    return study


def publish(study, **options):
    publishing.create_draft(study, **WORDS, **options)
    return publishing.publish(study, publishing.estimate(study).total_cents)


def live_study(*, signed_links=False, **settings):
    study = new_study(**settings)
    publish(study, signed_links=signed_links)
    return study


def begin(prolific, study, remote_id=None):
    enrolment = entry.enter(study, prolific.arrive(remote_id or study.prolific.remote_id))
    steps.consent(enrolment, agrees=True)
    steps.start(enrolment)
    return enrolment


def finish(prolific, study, code=None, **options):
    enrolment = begin(prolific, study)
    work_through(enrolment)
    prolific.submit(enrolment.submission_id, code or steps.completion_code(enrolment), **options)
    return enrolment


def synced(study):
    job = sync.request_sync(study)
    run_jobs()
    return Job.objects.get(pk=job.pk)


def pseudonym(enrolment):
    return enrolment.participant.pseudonym


def whole_database():
    return repr([list(model.objects.values()) for model in apps.get_models()])


def at_once(action, times=3):
    """Run an action in several threads. Gives what each returned, or the InputError that it raised."""
    results, barrier = [], threading.Barrier(times)

    def run():
        barrier.wait()
        try:
            results.append(action())
        except InputError as error:
            results.append(error)
        finally:
            connection.close()

    threads = [threading.Thread(target=run) for _ in range(times)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(results) == times
    return results
