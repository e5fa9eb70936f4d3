"""Judging, validating, and what exclusion, lateness and erasure do to both."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.kinds.qa_chat.evidence import counted_chats
from annotation.models import Conversation, Turn
from annotation.models.qa_chat import TurnJudgment
from annotation.work import exclusions, follow_ups
from annotation.work.answers import InvalidAnswer, submit
from tests.annotation.kinds.qa_chat.support import PASSAGE, QUESTIONS, Annotator, chat_study, exported

pytestmark = pytest.mark.django_db


def verdicts(study):
    return [[turn.verdict for turn in chat.turns] for chat in counted_chats(study)]


@pytest.fixture
def study():
    return chat_study()


@pytest.fixture
def author(study):
    return Annotator(study, "author").chat().judge("correct", "incorrect")


def test_the_answer_is_hidden_until_the_question_is_judged_and_then_highlighted(study, client):
    annotator = Annotator(study, "ann").chat()
    client.get(annotator.enrolment.personal_link)
    (turn,) = annotator.step["turns"]
    assert turn["reply"] is None and annotator.step["passage"] == PASSAGE.format(n=0)
    assert "<mark" not in client.get(study.link).text
    annotator.do("answerable")
    assert f'<mark class="by-model">{Turn.objects.first().reply}</mark>' in client.get(study.link).text


def test_declining_an_answerable_question_is_incorrect_and_needs_a_span(study):
    annotator = Annotator(study, "ann").chat(QUESTIONS[1]).judge("correct", send=False)
    annotator.do("answerable")
    assert annotator.step["stage"] == "span" and annotator.step["turns"][-1]["reply"]["declined"]
    for refused in ({}, {"answer": "not in it"}, {"answer": "flood", "answer_start": "3"}):
        with pytest.raises(InvalidAnswer):
            annotator.do("select", **refused)
    start = PASSAGE.format(n=0).index("flood")
    annotator.do("select", answer="flood", answer_start=str(start))
    annotator.do("send")
    row = exported(study)[1]
    assert (row["label"], row["right_answer"], row["right_answer_start"]) == ("incorrect", "flood", start)


def test_the_models_own_answer_is_no_correction_and_going_back_undoes_one_question(study):
    annotator = Annotator(study, "ann").chat().judge("invalid", send=False)
    annotator.do("answerable")
    annotator.do("incorrect")
    with pytest.raises(InvalidAnswer, match="own answer"):
        annotator.do("select", answer=Turn.objects.last().reply)
    annotator.do("back")
    assert annotator.step["place"] == "question-1"
    annotator.judge("correct")
    assert verdicts(study) == [["invalid", "correct"]]


def test_nothing_counts_or_is_validated_until_it_is_sent(study):
    Annotator(study, "ann").chat().judge(send=False)
    assert exported(study) == [] and follow_ups.judgments_needed(study) == 1


def test_nobody_validates_their_own_conversation():
    study = chat_study(repeat_items=True)
    assert Annotator(study, "author").chat().judge().take_next() is None
    assert Annotator(study, "other").step["validating"]


def test_validators_see_no_earlier_judgment():
    def seen_after(*labels):
        study = chat_study()
        Annotator(study, "author").chat().judge(*labels)
        Annotator(study, "first").judge(*labels)
        validator, seen = Annotator(study, "second"), []
        for action in ("answerable", "correct", "answerable", "correct", None):
            seen.append(json.dumps(validator.step))
            if action:
                validator.do(action)
        return seen

    assert seen_after("incorrect", "invalid") == seen_after("correct", "unanswerable")


def test_two_validators_outvote_the_author_and_fill_the_study(study, author):
    for name in ("bea", "cy"):
        Annotator(study, name).judge("correct", "correct")
    assert verdicts(study) == [["correct", "correct"]]
    assert [row["role"] for row in exported(study)] == ["author", "validator", "validator"] * 2
    assert follow_ups.judgments_needed(study) == 3 and not study.tasks.filter(open_slots__gt=0).exists()


def test_excluding_a_validator_drops_only_their_votes_and_asks_another(study, author):
    validators = [Annotator(study, name).judge("correct", "correct") for name in ("bea", "cy")]
    exclusions.exclude(validators[0].enrolment, None)
    assert verdicts(study) == [["correct", "incorrect"]]  # a tie, which the author decides
    assert Annotator(study, "dee").step["validating"]


def test_excluding_an_author_sets_the_conversation_aside_until_they_are_reinstated(study, author):
    validator = Annotator(study, "bea").judge()
    exclusions.exclude(author.enrolment, None)
    assert exported(study) == [] and validator.state == "done"
    kept = {(row["status"], row["conversation_status"]) for row in exported(study, everything=True)}
    assert kept == {("excluded", "excluded"), ("done", "excluded")}
    exclusions.reinstate(author.enrolment, None)
    assert len(exported(study)) == 4 and Annotator(study, "cy").step["validating"]


def test_an_excluded_authors_passage_is_asked_about_again_and_not_validated(study, author):
    exclusions.exclude(author.enrolment, None)
    assert Annotator(study, "bea").step["stage"] == "chat"


def test_a_late_conversation_is_kept_and_counts_only_if_its_slot_comes_free(study):
    slow = Annotator(study, "slow").chat()
    quick = Annotator(study, "quick", now=timezone.now() + timedelta(hours=1))
    slow.judge("invalid", "invalid")
    quick.chat().judge()
    assert (slow.state, verdicts(study)) == ("late", [["correct", "correct"]])
    assert Annotator(study, "bea").assignment.task.source_id == quick.assignment.pk

    exclusions.exclude(quick.enrolment, None)
    assert verdicts(study) == [["invalid", "invalid"]]
    assert Annotator(study, "cy").assignment.task.source_id == slow.assignment.pk


def test_erasing_an_author_deletes_the_conversation_and_still_pays_its_validators(study, author):
    finished, midway = Annotator(study, "bea").judge(), Annotator(study, "cy").judge("correct", send=False)
    exclusions.erase(author.enrolment.participant, None)
    assert not (Conversation.objects.exists() or Turn.objects.exists() or TurnJudgment.objects.exists())
    assert (finished.state, midway.state) == ("done", "interrupted")
    assert not submit(midway.enrolment, midway.assignment, {"do": "answerable", "place": "question-1"})
    assert exported(study, everything=True) == []
    assert Annotator(study, "dee").step["stage"] == "chat"


def test_erasing_a_validator_leaves_the_conversation(study, author):
    exclusions.erase(Annotator(study, "bea").judge().enrolment.participant, None)
    assert {row["rater"] for row in exported(study, everything=True)} == {author.pseudonym}
    assert study.tasks.get(follow_up=True).open_slots == 2


def test_a_validator_sees_the_background_that_the_questions_were_asked_from(study, author, client):
    page = client.get(Annotator(study, "val").enrolment.personal_link, follow=True).text
    assert "Someone else" in page and "<bdi>History</bdi>" in page and "A mill by a river." in page
