import time

import pytest
from django.utils import timezone

from annotation.models import ProlificStudy, Study
from annotation.models.prolific import CALL_IS_OVER
from annotation.prolific import client, links, publishing
from annotation.prolific.entry import study_url
from annotation.studies import lifecycle
from scoring.errors import InputError
from tests.annotation.prolific.support import WORDS, at_once, finish, live_study, new_study, publish, synced


def let_time_pass():
    ProlificStudy.objects.update(calling_since=timezone.now() - CALL_IS_OVER)


def test_the_estimate_is_prolifics_own(prolific):
    study = new_study()
    assert publishing.estimate(study).places == study.summary["raters"] == 18
    estimate = publishing.estimate(study, 10)
    assert (str(estimate.total), str(estimate.fees), estimate.currency) == ("21.00", "6.00", "GBP")


def test_the_draft_has_our_link_places_reward_and_codes(prolific):
    study = new_study(pay={"reward": "1.15", "minutes": 7})
    draft = prolific.studies[publishing.create_draft(study, **WORDS).remote_id]
    assert draft["external_study_url"] == study_url(study)
    assert (draft["reward"], draft["estimated_completion_time"], draft["total_available_places"]) == (115, 7, 18)
    assert (draft["status"], draft["prolific_id_option"]) == ("UNPUBLISHED", "url_parameters")
    sent = {each["code"]: (each["code_type"], each["actions"][0]["action"]) for each in draft["completion_codes"]}
    assert {way_out: sent[code] for way_out, code in study.document["codes"].items()} == {
        "finished": ("COMPLETED", "MANUALLY_REVIEW"),
        "declined": ("NO_CONSENT", "REQUEST_RETURN"),
        "failed_practice": ("OTHER", "REQUEST_RETURN"),
        "failed_checks": ("FAILED_ATTENTION_CHECK", "MANUALLY_REVIEW"),
        "no_work": ("OTHER", "REQUEST_RETURN"),
    }
    assert links.warnings(study) == []


@pytest.mark.parametrize(
    ("definition", "options", "message"),
    [
        ({"pay": {}}, {}, "Set both under Settings"),
        ({"token": False}, {}, "no Prolific API token"),
        ({"entry": "invitation"}, {}, "by invitation"),
        ({}, {"places": 0}, "places"),
        ({}, {"name": " "}, "Give a name"),
    ],
)
def test_a_draft_that_could_not_work_is_not_made(prolific, definition, options, message):
    with pytest.raises(InputError, match=message):
        publishing.create_draft(new_study(**definition), **WORDS | options)
    assert prolific.studies == {}


@pytest.mark.parametrize("how", ["drop", 500, "html"])
def test_a_draft_whose_reply_was_lost_is_found_again(prolific, how):
    study = new_study()
    prolific.fail("/studies/$", how, times=1, after_acting=True)
    with pytest.raises(InputError, match="did not say"):
        publishing.create_draft(study, **WORDS)
    assert [publishing.create_draft(study, **WORDS).remote_id] == list(prolific.studies)


def test_a_lost_request_for_a_draft_is_repeated_only_when_it_is_surely_over(prolific):
    study = new_study()
    prolific.fail("/studies/$", 500, times=1)
    for message in ("did not say", "a moment ago"):
        with pytest.raises(InputError, match=message):
            publishing.create_draft(study, **WORDS)
    let_time_pass()
    assert [publishing.create_draft(study, **WORDS).remote_id] == list(prolific.studies)


def test_a_refused_draft_or_publication_can_be_retried_at_once(prolific):
    study = new_study()
    prolific.fail("/studies/$", 400, times=1, detail="No signed links here.")
    prolific.fail("transition", 400, times=1, detail="Insufficient funds.")
    for message in ("No signed links", "Insufficient funds"):
        with pytest.raises(InputError, match=message):
            publish(study)
    assert publish(study).status == "ACTIVE"


@pytest.mark.django_db(transaction=True)
@pytest.mark.slow
def test_clicks_at_once_make_one_draft_and_publish_it_once(prolific):
    study = new_study()
    prolific.on_call = lambda method, path: time.sleep(0.05 if method == "POST" else 0)
    at_once(lambda: publishing.create_draft(Study.objects.get(), **WORDS))
    at_once(lambda: publishing.publish(Study.objects.get(), 3780))
    publish(study)
    assert (prolific.count("POST", "/studies/$"), prolific.count("POST", "transition")) == (1, 1)
    assert study.events.get(action="published on Prolific").detail == "18 places, for 37.80 GBP."


def test_publishing_needs_an_open_study_and_the_cost_as_it_is_now(prolific):
    study = new_study(launch=False)
    draft = prolific.studies[publishing.create_draft(study, **WORDS).remote_id]
    with pytest.raises(InputError, match="Launch the study"):
        publishing.publish(study, 3780)
    lifecycle.change_state(study, "launch")
    draft["total_available_places"] = 100
    with pytest.raises(InputError, match=r"The cost is 210\.00 GBP"):
        publishing.publish(study, 3780)
    assert draft["status"] == "UNPUBLISHED"
    publishing.publish(study, 21000)
    assert draft["status"] == "ACTIVE"


@pytest.mark.slow
def test_a_publication_that_timed_out_is_not_sent_again(prolific, monkeypatch):
    study = new_study()
    monkeypatch.setattr(client, "TIMEOUT_SECONDS", 0.5)
    prolific.fail("transition", "hang", after_acting=True)
    with pytest.raises(InputError, match="did not say"):
        publish(study)
    let_time_pass()
    assert publish(study).status == "ACTIVE"
    assert prolific.count("POST", "transition") == 1


def test_warnings_name_what_differs_from_prolific(prolific, settings):
    study = live_study()
    codes = study.document["codes"] | {"finished": "NEW"}
    lifecycle.update(study, lifecycle.revised(study, codes=codes, pay={"reward": "2", "minutes": 10}))
    lifecycle.change_state(study, "pause")
    settings.PUBLIC_URL = "http://localhost:8000"
    expected = ["link on Prolific", "NEW (Finished)", "pays 1.50 GBP", "turns people away", "only on this computer"]
    assert [part in warning for part, warning in zip(expected, links.warnings(study), strict=True)] == [True] * 5


def test_pay_under_the_minimum_is_judged_by_prolifics_figures_once_linked(prolific):
    study = new_study(pay={"reward": "0.50", "minutes": 10})
    assert "3.00 GBP an hour" in links.warnings(study)[0]
    links.link_existing(study, prolific.add_study(reward=50, estimated_completion_time=30)["id"])
    assert "1.00 GBP an hour" in links.warnings(study)[-1]


def test_a_prolific_study_is_linked_to_one_study_only(prolific):
    study, other, remote_id = new_study(), new_study(), prolific.add_study()["id"]
    for wrong, message in (("../users/me", "not a Prolific study ID"), ("abc", "has no study abc")):
        with pytest.raises(InputError, match=message):
            links.link_existing(study, wrong)
    assert links.link_existing(study, remote_id) == links.link_existing(study, remote_id)
    with pytest.raises(InputError, match="Another study"):
        links.link_existing(other, remote_id)
    with pytest.raises(InputError, match="Unlink that first"):
        links.link_existing(study, prolific.add_study()["id"])
    links.unlink(study)
    assert links.link_existing(other, remote_id).remote_id == remote_id


def test_a_study_that_people_came_from_stays_linked(prolific):
    study = live_study()
    finish(prolific, study)
    synced(study)
    with pytest.raises(InputError, match="stays linked"):
        links.unlink(study)


def test_a_linked_draft_can_be_deleted(prolific):
    study = new_study(launch=False)
    publishing.create_draft(study, **WORDS)
    synced(study)
    lifecycle.delete(study)
    assert not ProlificStudy.objects.exists()
