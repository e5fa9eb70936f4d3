import pytest
from django.urls import reverse

from annotation.calendars import playground as calendars
from annotation.models import Project, System
from annotation.studies import lifecycle
from annotation.systems import catalogue, turns
from annotation.work import replying
from annotation.work.enrolment import Refused
from scoring.errors import InputError
from scoring.systems.base import EmptyReply, Query, Reply, SystemFailure
from tests.annotation.kinds.passages.support import game
from tests.annotation.kinds.qa_chat.support import Annotator, chat_study, run_replies
from tests.builders import make_member

pytestmark = pytest.mark.django_db


class Model:
    broken = False
    text = "In 1820."

    def answer(self, query):
        if self.broken:
            raise SystemFailure("It has no weights.")
        return Reply(self.text)


@pytest.fixture
def model(monkeypatch):
    model = Model()
    monkeypatch.setattr(catalogue, "load", lambda system: model)
    return model


def state_of(study):
    run_replies()
    study.refresh_from_db()
    return study.state


def test_a_study_on_a_broken_model_pauses_before_anyone_is_paid(model, client):
    model.broken = True
    study = chat_study()
    assert state_of(study) == "paused"
    with pytest.raises(Refused):
        Annotator(study, "first")
    client.force_login(make_member(study.project, "editor"))
    assert "sysalpha failed when it was tried: It has no weights." in client.get(reverse("study", args=[study.pk])).text
    model.broken = False
    lifecycle.change_state(study, "launch")
    assert (state_of(study), lifecycle.why_paused(study)) == ("open", "")


def test_the_command_line_opens_no_study_on_a_broken_model(model):
    study = chat_study(launch=False)
    replying.try_systems(study)
    model.broken = True
    with pytest.raises(InputError, match=r"It has no weights.\n.*juryroom study launch chat"):
        replying.try_systems(study)


def test_a_model_that_keeps_failing_pauses_the_study(model):
    study = chat_study(count=4)
    assert state_of(study) == "open"
    model.broken, states = True, []
    for name in "abc":
        Annotator(study, name).ask()
        states.append(state_of(study))
    assert states == ["open", "open", "paused"]
    assert lifecycle.why_paused(study) == "sysalpha keeps failing: It has no weights."


def test_failures_between_replies_or_in_one_conversation_pause_nothing(model):
    study = chat_study(count=6)
    run_replies()
    for name, model.broken in zip("abcd", (True, True, False, True), strict=True):
        (last := Annotator(study, name)).ask()
    for _ in range(4):
        last.do("retry")
        assert state_of(study) == "open"


def test_a_live_model_does_not_give_itself_away(model):
    model.text = "I am sysalpha, and I say 1820."
    annotator = Annotator(chat_study(), "first")
    annotator.ask()
    assert turns.last_turn(annotator.assignment).reply == "I am […], and I say 1820."


def test_a_system_with_calendar_conversations_is_not_removed():
    project = Project.objects.create(name="Lab")
    system = catalogue.add(project, "parser", "rules", {})
    conversation = system.conversations.create(purpose="calendar", user=make_member(project, "editor"))
    assert list(calendars.conversations_in(project)) == [conversation]
    with pytest.raises(InputError, match="has 1 conversation under Calendars"):
        catalogue.remove(system)
    conversation.delete()
    catalogue.remove(system)
    assert not System.objects.exists()


def test_a_model_that_lets_everyone_down_after_one_reply_pauses_the_study(model):
    study, states = chat_study(count=4), []
    for name in "abc":
        model.broken = False
        (annotator := Annotator(study, name)).ask()
        model.broken = True
        annotator.ask("And then?")
        states.append(state_of(study))
        annotator.do("give-up")
    assert states == ["open", "open", "paused"]


def test_a_blank_reply_fails_the_trial_only_where_every_question_has_an_answer(model):
    def blank(query):
        raise EmptyReply("It was empty.")

    model.answer = blank
    assert state_of(chat_study()) == "open"
    with pytest.raises(InputError, match="It was empty"):
        replying.try_systems(game())


def test_a_reply_that_is_scored_is_not_masked():
    reply, system = Reply("I am sysalpha."), System(name="sysalpha")
    assert replying._blinded(reply, system, Query("Who?", "A text.", must_answer=True)) == reply
