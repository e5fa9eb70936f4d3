import time

import jwt
import pytest

from annotation.models import Enrolment, Study
from annotation.prolific import accounts, verification
from annotation.prolific.entry import enter
from annotation.work import enrolment as steps
from annotation.work.enrolment import Refusal, Refused
from tests.annotation.prolific.support import at_once, live_study, new_study, publish
from tests.builders import answer_next
from tests.prolific_stand_in import TOKEN, WORKSPACE

MADE_UP = {"PROLIFIC_PID": "person", "STUDY_ID": "study", "SESSION_ID": "session"}


def refusal(study, link, current=None):
    with pytest.raises(Refused) as refused:
        enter(study, link, current)
    return refused.value.reason


def arrival(prolific, study, **options):
    return prolific.arrive(study.prolific.remote_id, **options)


@pytest.mark.parametrize("lacking", ["token", "link"])
def test_without_the_api_links_are_taken_on_trust(prolific, lacking):
    study = live_study() if lacking == "token" else new_study()
    if lacking == "token":
        accounts.remove_token(study.project)
    enrolment = enter(study, MADE_UP)
    assert not enrolment.verified
    assert enter(study, MADE_UP) == enter(study, {"PROLIFIC_PID": "person"}, enrolment) == enrolment
    assert refusal(study, MADE_UP | {"SESSION_ID": "guess"}) == Refusal.STARTED_ELSEWHERE
    assert refusal(study, {"PROLIFIC_PID": "person"}) == Refusal.NEEDS_PROLIFIC
    assert prolific.count("GET", "submissions") == 0


def test_a_look_up_verifies_once(prolific):
    study = live_study()
    link = arrival(prolific, study)
    assert enter(study, link).verified
    assert enter(study, link) == Enrolment.objects.get(verified=True)
    assert prolific.count("GET", "submissions") == 1


def test_a_look_up_turns_away_what_prolific_does_not_confirm(prolific):
    study = live_study()
    elsewhere = prolific.arrive(prolific.add_study()["id"]) | {"STUDY_ID": study.prolific.remote_id}
    for link in (MADE_UP, elsewhere, arrival(prolific, study, status="RETURNED")):
        assert refusal(study, link) == Refusal.UNVERIFIED
    assert not study.project.participants.exists()


def test_knowing_a_prolific_id_is_not_enough(prolific):
    study = live_study()
    theirs, own = arrival(prolific, study), arrival(prolific, study)
    enrolment, other = enter(study, theirs), enter(study, own)
    for session in ("guess", own["SESSION_ID"]):
        assert refusal(study, theirs | {"SESSION_ID": session}, other) == Refusal.UNVERIFIED
    assert enter(study, theirs) == enrolment


@pytest.mark.parametrize("how", [503, 401, "drop"])
def test_an_outage_stops_only_newcomers(prolific, how):
    study = new_study()
    unverified = enter(study, MADE_UP)
    publish(study)
    link = arrival(prolific, study)
    verified = enter(study, link)
    prolific.fail("", how)
    assert (enter(study, link), enter(study, MADE_UP)) == (verified, unverified)
    assert refusal(study, arrival(prolific, study)) == Refusal.CANNOT_VERIFY
    assert refusal(study, link | {"SESSION_ID": "guess"}) == Refusal.CANNOT_VERIFY


def test_someone_who_came_before_the_token_is_verified_later(prolific):
    study = live_study()
    accounts.remove_token(study.project)
    link = arrival(prolific, study)
    enrolment = enter(study, link)
    accounts.set_token(study.project, TOKEN)
    assert enter(study, link) == enrolment == Enrolment.objects.get(verified=True)


@pytest.mark.django_db(transaction=True)
def test_a_squatter_is_set_aside_for_the_verified_person(prolific):
    study = new_study()
    squatter = enter(study, MADE_UP)
    steps.consent(squatter, agrees=True)
    steps.start(squatter)
    answer_next(squatter)
    publish(study)
    link = arrival(prolific, study, participant="person")
    (owner,) = set(at_once(lambda: enter(Study.objects.get(), link)))
    squatter = Enrolment.objects.get(pk=squatter.pk)
    assert (owner.verified, owner.stage, owner.assignments.count()) == (True, "consent", 0)
    assert (squatter.excluded, squatter.has_left, squatter.assignments.get().state) == (True, True, "excluded")
    assert squatter.participant != owner.participant
    assert refusal(study, MADE_UP, squatter) == Refusal.UNVERIFIED


def test_a_second_submission_carries_on_the_first_ones_work(prolific):
    study = live_study()
    enrolment = enter(study, arrival(prolific, study, participant="person"))
    again = arrival(prolific, study, participant="person")
    assert enter(study, again, enrolment) == Enrolment.objects.get(pk=enrolment.pk, submission_id=again["SESSION_ID"])


def test_signed_links_need_one_fetch_of_the_keys_and_no_look_up(prolific):
    study = live_study(signed_links=True)
    assert enter(study, arrival(prolific, study)).verified
    prolific.fail("", 503)
    assert enter(study, arrival(prolific, study)).verified
    assert (prolific.count("GET", "jwks"), prolific.count("GET", "submissions")) == (1, 0)


def test_every_part_of_a_signed_link_is_checked(prolific):
    study = live_study(signed_links=True)
    link = arrival(prolific, study)
    values = {name: link[name] for name in MADE_UP} | {"workspace_id": WORKSPACE}
    claims = jwt.decode(link["prolific_token"], options={"verify_signature": False})
    changes = [
        {"signed_with": "key-2"},
        {"key_id": "key-2"},
        {"iss": "https://example.org"},
        {"exp": int(time.time()) - 60},
        {"aud": "https://rate.example.org.example.net/"},
        {"sub": "other"},
        {"prolific": "text"},
        *({"prolific": values | {name: "other"}} for name in values),
        *({name: None} for name in claims),
    ]
    tokens = [prolific.sign(link, **change)["prolific_token"] for change in changes]
    tokens += ["", "a.b.c", "é", jwt.encode(claims, None, "none", {"kid": "key-1"})]
    tokens += [jwt.encode(claims, "k" * 32, "HS256", {"kid": "key-1"})]
    for token in tokens:
        assert refusal(study, link | {"prolific_token": token}) == Refusal.UNVERIFIED, token
    assert refusal(study, link | {"PROLIFIC_PID": "other"}) == Refusal.UNVERIFIED
    assert prolific.count("GET", "jwks") == 1
    assert enter(study, link).verified


def test_keys_are_fetched_again_for_a_new_key_and_when_old(prolific, monkeypatch):
    monkeypatch.setattr(verification, "KEYS_REST_SECONDS", 0)
    study = live_study(signed_links=True)
    enter(study, arrival(prolific, study))
    prolific.key_ids.append("key-2")
    assert enter(study, arrival(prolific, study)).verified
    withdrawn = arrival(prolific, study)
    prolific.key_ids.remove("key-2")
    monkeypatch.setattr(verification, "KEYS_LAST_SECONDS", 0)
    assert refusal(study, withdrawn) == Refusal.UNVERIFIED
    prolific.fail("jwks", 503)
    assert enter(study, arrival(prolific, study)).verified
    assert refusal(study, withdrawn) == Refusal.CANNOT_VERIFY
