from contextlib import nullcontext
from decimal import Decimal

import pytest
from django.db import connection
from django.utils import timezone

from annotation.models import BonusPayment
from annotation.models.prolific import CALL_IS_OVER
from annotation.prolific import bonuses, client
from annotation.prolific.shortfall import Shortfall, shortfall
from annotation.work import exclusions
from scoring.errors import InputError
from tests.annotation.prolific.support import at_once, finish, live_study, pseudonym, synced, whole_database


@pytest.fixture
def rater(prolific):
    study = live_study()
    enrolment = finish(prolific, study)
    synced(study)
    return enrolment


def prepare(rater, amount="1.05"):
    return bonuses.prepare(rater.study, [pseudonym(rater)], Decimal(amount))


def pay(payment):
    bonuses.pay(BonusPayment.objects.get(pk=payment.pk), payment.total_cents)


def outcome(payment):
    return BonusPayment.objects.get(pk=payment.pk).outcome


def test_a_bonus_is_sent_in_pounds_after_its_cost_is_confirmed(prolific, rater):
    payment = prepare(rater)
    with pytest.raises(InputError, match=r"comes to 1\.47 GBP"):
        bonuses.pay(payment, 105)
    assert prolific.paid == {}
    pay(payment)
    pay(payment)
    assert (prolific.paid, outcome(payment)) == ({rater.submission_id: 105}, "paid")
    assert list(
        rater.study.events.filter(action__startswith="bonus").order_by("pk").values_list("action", "rater")
    ) == [
        ("bonus confirmed", ""),
        ("bonus paid", ""),
        ("bonus to", pseudonym(rater)),
    ]


def test_amounts_that_look_like_mistakes_are_refused(prolific, rater):
    for amount in ("0", "-1", "150", "0.505", "NaN", "1e999"):
        with pytest.raises(InputError, match="not cents"):
            prepare(rater, amount)
    assert prolific.bonuses == {}


@pytest.mark.django_db(transaction=True)
def test_clicks_at_once_pay_once_and_sending_is_committed_first(prolific, rater):
    payment, seen = prepare(rater), []

    def look(method, path):
        if method == "POST":
            seen.append(outcome(payment))
            connection.close()

    prolific.on_call = look
    at_once(lambda: pay(payment))
    assert (prolific.paid, seen) == ({rater.submission_id: 105}, ["sending"])


def test_preparing_twice_leaves_one_payment(prolific, rater):
    first, second = prepare(rater), prepare(rater)
    with pytest.raises(InputError, match="discarded or replaced"):
        bonuses.pay(first, first.total_cents)
    bonuses.discard(second)
    assert (BonusPayment.objects.count(), prolific.paid) == (0, {})


@pytest.mark.parametrize("how", ["hang", "drop", 502])
def test_a_payment_without_a_clear_reply_is_never_sent_again(prolific, rater, monkeypatch, how):
    payment = prepare(rater)
    monkeypatch.setattr(client, "TIMEOUT_SECONDS", 0.5)
    prolific.fail("/pay/", how, times=1, after_acting=True)
    with pytest.raises(InputError, match="did not say"):
        pay(payment)
    pay(payment)
    with pytest.raises(InputError, match="settle it first"):
        prepare(rater)
    assert outcome(payment).label == "Unknown: check on Prolific"
    bonuses.settle(payment, paid=True)
    pay(payment)
    assert (prolific.paid, outcome(payment)) == ({rater.submission_id: 105}, "paid")


def test_a_crash_in_mid_call_becomes_unknown(prolific, rater, monkeypatch):
    payment, send = prepare(rater), client.Client.pay_bonus

    def send_and_die(*arguments):
        send(*arguments)
        raise SystemExit

    monkeypatch.setattr(client.Client, "pay_bonus", send_and_die)
    with pytest.raises(SystemExit):
        pay(payment)
    with pytest.raises(InputError, match="This one is: sending"):
        bonuses.settle(payment, paid=False)
    BonusPayment.objects.update(sent_at=timezone.now() - CALL_IS_OVER)
    pay(payment)
    assert outcome(payment) == "unknown"
    bonuses.settle(payment, paid=False)
    pay(payment)
    assert (prolific.count("POST", "/pay/"), outcome(payment)) == (1, "not_paid")


@pytest.mark.parametrize("status", [400, 429])
def test_a_refused_payment_is_not_paid_and_can_be_prepared_anew(prolific, rater, status):
    payment = prepare(rater)
    prolific.fail("/pay/", status, times=1)
    with pytest.raises(InputError):
        pay(payment)
    pay(payment)
    assert (prolific.paid, outcome(payment)) == ({}, "not_paid")
    pay(prepare(rater))
    assert prolific.paid == {rater.submission_id: 105}


def test_the_shortfall_is_judged_at_the_median_time_until_the_reward_is_adjusted(prolific):
    study = live_study()
    raters = [finish(prolific, study, seconds=seconds) for seconds in (600, 1201, 5000)]
    finish(prolific, study, seconds=9000, status="RETURNED")
    finish(prolific, study, seconds=9000, status="REJECTED")
    synced(study)
    # 6 GBP an hour for 1,201 seconds is 2.0017, which rounds up to 2.01, and the reward is 1.50.
    assert shortfall(study) == Shortfall(1201, 51, dict.fromkeys(raters, 51))
    prolific.studies[study.prolific.remote_id]["reward"] = 201
    synced(study)
    assert shortfall(study) == Shortfall(1201, 0, {})


def test_a_top_up_that_was_prepared_as_a_bonus_is_not_paid(prolific, rater):
    payment = prepare(rater)
    BonusPayment.objects.update(top_up=True)
    with pytest.raises(InputError, match="adjustment payment"):
        pay(payment)
    assert prolific.paid == {}


@pytest.mark.parametrize(
    ("before", "after", "paid"),
    [
        ("AWAITING REVIEW", "REJECTED", False),
        ("AWAITING REVIEW", "RETURNED", False),
        ("TIMED-OUT", "AWAITING REVIEW", False),
        ("AWAITING REVIEW", "APPROVED", True),
        ("RETURNED", "RETURNED", True),
    ],
)
def test_a_bonus_is_not_paid_to_someone_whose_case_has_changed_even_without_a_sync(prolific, before, after, paid):
    study = live_study()
    rater = finish(prolific, study, status=before)
    synced(study)
    payment = prepare(rater)
    prolific.submissions[rater.submission_id]["status"] = after
    with nullcontext() if paid else pytest.raises(InputError, match=rf"{pseudonym(rater)} \({after.lower()}\)"):
        pay(payment)
    assert bool(prolific.paid) == paid


def test_erasing_a_person_keeps_the_sum_but_not_who_got_it(rater):
    payment = prepare(rater)
    pay(payment)
    traces = [rater.submission_id, rater.participant.external_id, pseudonym(rater)]
    exclusions.erase(rater.participant, None)
    assert list(payment.bonuses.values_list("enrolment", "cents")) == [(None, 105)]
    assert [trace for trace in traces if trace in whole_database()] == []
