from decimal import Decimal

import pytest
from django.urls import reverse

from annotation.prolific import approvals, bonuses, entry, links, review
from annotation.studies import lifecycle
from annotation.work import enrolment as steps
from scoring.errors import InputError
from tests.annotation.prolific.support import finish, live_study, pseudonym, synced
from tests.builders import make_member


@pytest.fixture
def three(prolific):
    study = live_study()
    raters = [finish(prolific, study) for _ in range(3)]
    synced(study)
    return study, raters


def statuses(prolific, raters):
    return [prolific.submissions[each.submission_id]["status"] for each in raters]


def test_whoever_was_unticked_stays_so_after_an_outage(prolific, three, client):
    study, raters = three
    client.force_login(make_member(study.project, "editor"))
    address, names = reverse("prolific-approve", args=[study.pk]), list(map(pseudonym, raters))
    prolific.fail("bulk-approve", 503, times=3)
    failed = client.post(address, {"shown": names, "raters": names[:2]})
    assert (failed.status_code, failed.context["ticked"]) == (422, names[:2])
    assert client.get(address).context["ticked"] == names[:2]
    approvals.approve(study)
    assert statuses(prolific, raters) == ["APPROVED", "APPROVED", "AWAITING REVIEW"]
    client.post(address, {"shown": names[2], "raters": names[2]})
    assert statuses(prolific, raters) == ["APPROVED"] * 3


def test_an_approval_whose_reply_was_lost_reaches_the_log_once(prolific, three):
    study, raters = three
    editor = make_member(study.project, "editor")
    prolific.fail("bulk-approve", "drop", times=1, after_acting=True)
    with pytest.raises(InputError, match="may have approved them"):
        approvals.approve(study, actor=editor)
    synced(study)
    synced(study)
    logged = study.events.filter(action="approved").order_by("pk").values_list("rater", "actor")
    assert list(logged) == [(pseudonym(each), editor.pk) for each in raters]


@pytest.mark.parametrize("in_mid_call", [False, True])
def test_someone_who_has_returned_is_named_and_holds_nobody_up(prolific, three, in_mid_call):
    study, raters = three

    def give_back(method="POST", path=""):
        if method == "POST":
            prolific.submissions[raters[0].submission_id]["status"] = "RETURNED"

    prolific.on_call = give_back
    if not in_mid_call:
        give_back()
    approval = approvals.approve(study, list(map(pseudonym, raters)))
    assert (approval.approved, review.with_statuses(approval.passed_over)) == (2, f"{pseudonym(raters[0])} (returned)")
    assert statuses(prolific, raters) == ["RETURNED", "APPROVED", "APPROVED"]


def test_someone_who_timed_out_and_came_back_is_paid_once_under_the_new_submission(prolific):
    study = live_study()
    rater = finish(prolific, study, status="TIMED-OUT")
    again = prolific.arrive(study.prolific.remote_id, rater.participant.external_id)
    prolific.submit(again["SESSION_ID"], steps.completion_code(entry.enter(study, again)))
    synced(study)
    synced(study)
    (row,) = review.rows(study)
    assert (row.problem, row.approved_by_default, links.link_of(study).unmatched) == ("", True, {})
    approvals.approve(study)
    assert prolific.submissions[again["SESSION_ID"]]["status"] == "APPROVED"


def test_after_a_bonus_in_place_of_the_reward_neither_is_advised_again(prolific):
    study = live_study()
    rater = finish(prolific, study, status="TIMED-OUT")
    synced(study)
    payment = bonuses.prepare(study, [pseudonym(rater)], Decimal("1.50"))
    bonuses.pay(payment, payment.total_cents)
    assert review.rows(study)[0].problem == ""
    prolific.submit(rater.submission_id, steps.completion_code(rater))
    synced(study)
    assert "Had a bonus in place of the reward" in review.rows(study)[0].problem
    assert approvals.approve(study).approved == 0


def test_a_code_that_was_right_when_it_was_given_stays_right(prolific, three):
    study, _ = three
    lifecycle.update(study, lifecycle.revised(study, codes=study.document["codes"] | {"finished": "NEWCODE"}))
    assert [row.problem for row in review.rows(study)] == [""] * 3
