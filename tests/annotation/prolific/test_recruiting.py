from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.models import ProlificStudy
from annotation.prolific import sync
from annotation.studies import lifecycle
from annotation.work import exclusions
from tests.annotation.prolific.support import finish, live_study, synced
from tests.builders import run_jobs


def status_after_jobs(prolific, study, seconds=None):
    if seconds:
        sync.sync_live_studies(timezone.now() + timedelta(seconds=seconds))
    run_jobs()
    return prolific.studies[study.prolific.remote_id]["status"]


@pytest.mark.parametrize("action", ["pause", "close"])
def test_prolific_recruits_only_while_the_study_is_open(prolific, action):
    study = live_study()
    lifecycle.change_state(study, action)
    assert status_after_jobs(prolific, study) == "PAUSED"
    lifecycle.change_state(study, "launch")
    assert status_after_jobs(prolific, study) == "ACTIVE"
    logged = study.events.filter(action__endswith="d on Prolific").order_by("pk").values_list("action", flat=True)
    assert list(logged) == ["published on Prolific", "paused on Prolific", "resumed on Prolific"]


@pytest.mark.parametrize("after_acting", [False, True])
def test_a_pause_that_failed_is_tried_again_and_the_list_is_read_all_the_same(prolific, after_acting):
    study = live_study()
    rater = finish(prolific, study)
    prolific.fail("transition", 503, times=1, after_acting=after_acting)
    lifecycle.change_state(study, "close")
    run_jobs()
    assert rater.prolific_submission.status == "AWAITING REVIEW"
    assert status_after_jobs(prolific, study, seconds=20) == "PAUSED"
    lifecycle.change_state(study, "launch")
    assert status_after_jobs(prolific, study) == "ACTIVE"


def test_it_pauses_when_all_the_work_is_done_and_resumes_when_some_is_freed(prolific):
    study = live_study(items=2, systems=1, ratings_per_task=1)
    synced(study)
    rater = finish(prolific, study)
    assert status_after_jobs(prolific, study, seconds=20) == "PAUSED"
    exclusions.exclude(rater, None)
    assert status_after_jobs(prolific, study, seconds=40) == "ACTIVE"


def test_a_pause_made_on_prolific_is_left_alone(prolific):
    study = live_study()
    prolific.studies[study.prolific.remote_id]["status"] = "PAUSED"
    for action in ("pause", "launch"):
        lifecycle.change_state(study, action)
        synced(study)
    assert status_after_jobs(prolific, study) == "PAUSED"


def test_a_study_that_was_published_unnoticed_is_paused_too(prolific):
    study = live_study()
    ProlificStudy.objects.update(status=ProlificStudy.UNPUBLISHED)
    lifecycle.change_state(study, "close")
    assert status_after_jobs(prolific, study) == "PAUSED"
