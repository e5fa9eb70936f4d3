import pytest
from django.test import Client
from knox.models import get_token_model

from tests.annotation.prolific.support import WORDS, finish, live_study, new_study, pseudonym, synced
from tests.builders import make_member, run_jobs
from tests.prolific_stand_in import TOKEN


def caller(study, role):
    _, key = get_token_model().objects.create(make_member(study.project, role))
    client = Client(headers={"Authorization": f"Bearer {key}"})

    def call(method, path, status=200, **body):
        home = f"projects/{study.project_id}" if path == "prolific-token/" else f"studies/{study.pk}/prolific"
        response = getattr(client, method)(f"/api/v1/{home}/{path}", body, content_type="application/json")
        assert response.status_code == status, response.content
        assert TOKEN not in response.text
        return response.json() if response.content else None

    return call


@pytest.mark.slow
def test_a_study_is_published_approved_and_paid_through_the_api(prolific):
    study = new_study(token=False)
    call = caller(study, "owner")
    assert call("put", "prolific-token/", token=TOKEN)["set_at"]
    assert call("post", "estimate/", places=10)["total_cents"] == 2100
    remote_id = call("post", "draft/", places=10, **WORDS)["link"]["remote_id"]
    call("delete", "link/", 204)
    assert call("put", "link/", remote_id=remote_id)["warnings"] == []
    call("post", "publish/", 400, confirmed_cents=1)
    assert call("post", "publish/", confirmed_cents=2100)["link"]["status"] == "ACTIVE"

    rater = finish(prolific, study, seconds=1200)
    assert call("post", "sync/", 202)["sync"]["state"] == "queued"
    run_jobs()
    assert call("get", "")["sync"]["state"] == "done"
    assert call("post", "approve/") == {"approved": 1, "passed_over": {}}
    assert call("get", "top-up/")["owed_cents"] == {pseudonym(rater): 50}
    assert "adjustment payment" in call("post", "top-up/", 400)["message"]
    bonus = {"raters": [pseudonym(rater)], "amount": "0.50"}
    call("delete", f"bonuses/{call('post', 'bonuses/', 201, **bonus)['id']}/", 204)
    payment = call("post", "bonuses/", 201, **bonus)
    for _ in range(2):
        assert call("post", f"bonuses/{payment['id']}/pay/", confirmed_cents=70)["outcome"] == "paid"
    (row,) = call("get", "submissions/")["results"]
    assert (row["status"], row["bonus_cents"], prolific.paid) == ("APPROVED", 50, {rater.submission_id: 50})
    call("delete", "prolific-token/", 204)
    assert call("get", "prolific-token/") == {"set_at": None}


@pytest.mark.slow
def test_an_unknown_bonus_is_settled_through_the_api(prolific):
    study = live_study()
    call, rater = caller(study, "editor"), finish(prolific, study)
    synced(study)
    path = f"bonuses/{call('post', 'bonuses/', 201, raters=[pseudonym(rater)], amount=1.1)['id']}/"
    prolific.fail("/pay/", 500)
    assert call("post", path + "pay/", 424, confirmed_cents=154)["code"] == "prolific_unavailable"
    assert call("get", path)["outcome"] == "unknown"
    call("post", path + "settle/", paid=False)
    (payment,) = call("get", "bonuses/")["results"]
    assert (payment["outcome"], payment["shares"]) == ("not_paid", [{"rater": pseudonym(rater), "cents": 110}])


@pytest.mark.parametrize("path", ["estimate/", "sync/", "approve/", "top-up/"])
def test_what_is_not_set_up_is_a_400_with_the_remedy(prolific, path):
    message = caller(new_study(token=False), "editor")("post", path, 400)["message"]
    assert "Ask one of its owners" in message or "Create a draft" in message


def test_only_owners_set_the_token_and_viewers_see_nothing(prolific):
    study = live_study()
    assert caller(study, "editor")("put", "prolific-token/", 403, token=TOKEN)["code"] == "forbidden"
    assert caller(study, "viewer")("get", "submissions/", 403)["code"] == "forbidden"
