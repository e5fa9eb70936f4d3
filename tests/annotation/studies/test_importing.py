from datetime import timedelta
from itertools import pairwise

import pytest
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from annotation.accounts.api_tokens import create as create_token
from annotation.db import batches, blobs
from annotation.errors import DefinitionError
from annotation.jobs import queue
from annotation.models import Blob, BlobPart, Dataset, Item, Job, Output, Project, Study, Task
from annotation.results import rehearsal
from annotation.results.report.actions import publish
from annotation.studies import checks, importing, lifecycle, plans, removal
from annotation.studies.input_files import stored_files
from annotation.studies.registry import definition_of, parse_definition, summary_of
from annotation.work.enrolment import invite
from scoring.errors import InputError
from tests.builders import check, make_member, make_study, run_jobs, study_files

pytestmark = pytest.mark.django_db
DOCUMENT = {"slug": "large", "kind": "pairwise", "data": "truth.jsonl", "systems": ["sysalpha.jsonl"]}


@pytest.fixture
def project():
    return Project.objects.create(name="Lab")


@pytest.fixture
def waiting(project, monkeypatch):
    """A draft whose import is left to a worker."""
    monkeypatch.setattr(lifecycle, "QUICK_BYTES", 0)
    return lifecycle.create(project, parse_definition(DOCUMENT), study_files(4, 1), wait=False)


def change(study, **settings):
    lifecycle.update(study, lifecycle.revised(study, **settings))


def regular_tasks(study):
    return list(study.tasks.filter(role="regular").order_by("pk").values_list("pk", flat=True))


def commit():
    """Do what waits for the end of the transaction around a test."""
    while connection.run_on_commit:
        connection.run_on_commit.pop(0)[1]()


def nothing_is_left():
    commit()
    return not any(model._base_manager.exists() for model in (Study, Dataset, Item, Output, Task, Blob, BlobPart))


def failing(*_):
    raise RuntimeError


@pytest.mark.django_db(transaction=True)
@pytest.mark.slow
def test_no_transaction_of_an_import_or_a_deletion_writes_more_than_a_batch(project, monkeypatch):
    monkeypatch.setattr(batches, "MOST_ROWS", 20)
    totals, real = [], connection.commit
    monkeypatch.setattr(connection, "commit", lambda: (totals.append(connection.connection.total_changes), real()))
    study = make_study(project, items=60, launch=False)
    change(study, ratings_per_task=2)
    assert (study.tasks.count(), set(study.tasks.values_list("open_slots", flat=True))) == (180, {2})
    lifecycle.delete(study)
    assert (
        max(after - before for before, after in pairwise(totals)) < 30 + 2 * 20
    )  # each task comes with two candidates
    assert nothing_is_left()


def test_a_new_study_is_out_of_sight_until_it_is_whole(project, monkeypatch):
    seen, open_tasks = [], plans.open_tasks
    monkeypatch.setattr(plans, "open_tasks", lambda *given: (open_tasks(*given), seen.append(project.studies.count())))
    make_study(project)
    assert (seen, project.studies.count()) == ([0], 1)


def test_a_failed_import_leaves_nothing(project, monkeypatch):
    monkeypatch.setattr(plans, "open_tasks", failing)
    with pytest.raises(RuntimeError):
        make_study(project)
    assert nothing_is_left()


def test_a_killed_import_frees_its_name_and_is_tidied_away(project, monkeypatch):
    with monkeypatch.context() as patches, pytest.raises(SystemExit):
        patches.setattr(plans, "open_tasks", lambda *_: exit())
        make_study(project)
    lifecycle.delete(make_study(project, launch=False))
    removal.look_for_leftovers()
    assert Item.objects.exists() and not Job.objects.exists()
    Study.with_hidden.update(hidden_at=timezone.now() - timedelta(hours=2))
    removal.look_for_leftovers()
    run_jobs()
    assert nothing_is_left()


def test_a_worker_finishes_a_change_that_was_cut_short(monkeypatch):
    study = make_study(launch=False)
    invite(study, ["a colleague"])
    with monkeypatch.context() as patches, pytest.raises(RuntimeError):
        patches.setattr(plans, "open_tasks", failing)
        change(study, ratings_per_task=5)
    with pytest.raises(InputError, match="still being imported"):
        lifecycle.change_state(study, "launch")
    run_jobs()
    study.refresh_from_db()
    assert (study.importing, summary_of(study).judgments, study.tasks.count()) == (False, 60, 12)
    assert (Item.objects.count(), Output.objects.count(), study.enrolments.count()) == (4, 12, 1)


def test_pages_and_the_api_show_no_part_of_an_import(client, waiting):
    user = make_member(waiting.project, "editor")
    client.force_login(user)
    token = {"Authorization": f"Bearer {create_token(user, None)[1]}"}
    items, api = reverse("study-items", args=[waiting.pk]), f"/api/v1/studies/{waiting.pk}/"
    assert "Refresh" in client.get(items).headers
    assert client.get(f"{api}items/", headers=token).status_code == 503
    assert client.get(api, headers=token).json()["summary"]["problems"] == [importing.UNDER_WAY]
    run_jobs()
    assert "item3" in client.get(items).text
    assert client.get(f"{api}items/", headers=token).json()["count"] == 4


def test_a_worker_reports_files_that_do_not_fit(waiting):
    run_jobs()
    waiting.refresh_from_db()
    lifecycle.attach_files(waiting, None, [("sysalpha.jsonl", b"{")], wait=False)
    run_jobs()
    waiting.refresh_from_db()
    commit()
    assert "sysalpha.jsonl" in summary_of(waiting).problems[0]
    assert (waiting.importing, Task.objects.count(), Blob.objects.count()) == (False, 0, 2)


def test_deleting_a_study_ends_its_import(waiting):
    job = queue.latest(waiting, importing.JOB)
    lifecycle.delete(waiting)
    queue.run(job.pk)
    assert nothing_is_left()


def test_a_large_rehearsal_is_filled_after_its_import(waiting):
    run_jobs()
    waiting.refresh_from_db()
    copy = rehearsal.start_rehearsal(waiting, 0, wait=False)
    for name in (importing.JOB, "rehearse"):
        queue.run(queue.latest(copy, name).pk)
    assert copy.tasks.filter(assignments__state="done").count() == 12


def test_wording_is_saved_without_reading_the_files(monkeypatch):
    study = make_study(launch=False)
    before = regular_tasks(study)
    monkeypatch.setattr(importing, "try_plan", failing)
    change(study, title="All about sysalpha", slug="renamed", pay={"reward": 2})
    assert (regular_tasks(study), Study.objects.get().slug) == (before, "renamed")
    assert "name sysalpha" in summary_of(study).warnings[0]
    change(study, title="Tutors")
    assert summary_of(study).warnings == []


@pytest.mark.parametrize(
    "settings",
    [{"criteria": ["help"]}, {"tasks_per_rater": 2}, {"repeat_items": True}, {"checks": [check("gold")]}],
    ids=lambda settings: next(iter(settings)),
)
def test_a_change_that_touches_no_task_keeps_them_all(settings):
    study = make_study(launch=False, checks=[check("practice"), check("attention")])
    before, summary = regular_tasks(study), summary_of(study)
    change(study, **settings)
    assert regular_tasks(study) == before
    assert summary != summary_of(study) == lifecycle.check(definition_of(study), stored_files(study)).summary
    assert study.tasks.exclude(role="regular").count() == summary_of(study).checks


def test_the_same_check_is_added_once():
    study = make_study(launch=False)
    assert [checks.add(study, [check("gold"), check("gold")]) for _ in range(2)] == [1, 0]
    assert len(study.document["checks"]) == study.tasks.filter(role="gold").count() == 1


def test_a_check_that_does_not_fit_changes_nothing():
    study = make_study(launch=False)
    with pytest.raises(DefinitionError, match="Add the dialogue"):
        checks.add(study, [check("gold") | {"dialogue": []}])
    assert Study.objects.get().document["checks"] == []


def test_a_change_to_a_draft_does_not_undo_one_made_meanwhile():
    study = make_study(launch=False)
    stale = Study.objects.get()
    change(study, title="First")
    with pytest.raises(InputError, match="Someone changed"):
        change(stale, ratings_per_task=1)
    assert Study.objects.get().document["title"] == "First"


def test_a_new_rehearsal_keeps_the_public_link():
    study = make_study()
    link = publish(rehearsal.make_copy(study), None).link
    assert rehearsal.make_copy(study).publication.link == link
    assert Study.with_hidden.count() == 2


@pytest.mark.parametrize("size", [0, 9, 10, 25])
def test_a_file_comes_back_from_its_parts(size, monkeypatch):
    monkeypatch.setattr(blobs, "PART_BYTES", 10)
    content = bytes(range(size))
    blob = blobs.store(content)
    assert (blob.read(), blob.parts.count()) == (content, -(-size // 10))
    blobs.release([blob.pk])
    assert nothing_is_left()


def test_the_fewest_raters_follow_a_large_studys_latest_settings(project, monkeypatch):
    study = lifecycle.create(project, parse_definition(DOCUMENT), study_files(4, 1))
    lifecycle.change_state(study, "launch")
    monkeypatch.setattr(lifecycle, "QUICK_BYTES", 0)
    lifecycle.update(study, lifecycle.revised(study, tasks_per_rater=2), wait=False)
    assert (study.document["tasks_per_rater"], study.summary["raters"]) == (2, 3)
    plan = importing.try_plan

    def plan_during_a_change(*arguments):
        monkeypatch.setattr(importing, "try_plan", plan)
        change(study, title="Another")
        return plan(*arguments)

    monkeypatch.setattr(importing, "try_plan", plan_during_a_change)
    run_jobs()
    study.refresh_from_db()
    assert (study.document["title"], study.summary["raters"]) == ("Another", 6)
