from urllib.parse import parse_qs, urlsplit

import pytest

from scoring.access import Access
from scoring.dataflow import engine, syntax
from scoring.dataflow.conversation import Conversation
from scoring.dataflow.parsers import few_shot, seq2seq
from scoring.dataflow.parsers.examples import EXAMPLES
from scoring.errors import InputError
from scoring.systems import check_system, load_system
from scoring.systems.base import EmptyReply, Exchange, Query, SystemFailure
from tests.model_server import Call, Handler, completion, model_server
from tests.tiny_models import downloaded

pytestmark = pytest.mark.slow

MADE = Exchange("Add a swim", "I've put that on your calendar. swim starting today at 9:00 lasting 30 minutes")


@pytest.fixture
def answers_get(monkeypatch):
    def get(handler):
        handler.server.calls.append(call := Call(handler.path, dict(handler.headers), {}))
        handler.send(200, handler.server.respond(call))

    monkeypatch.setattr(Handler, "do_GET", get, raising=False)


@pytest.mark.parametrize("path", ["", "/parse"])
def test_dfee_is_asked_as_its_contract_says(answers_get, path):
    with model_server(lambda call: "DoNotConfirm()") as server:
        parser = load_system(f"dfee:{server.url}{path}", key="a-long-secret")
        assert parser.answer(Query("No & né?", history=(Exchange("Hi", "Hello"), MADE))).text == "DoNotConfirm()"
    (call,) = server.calls
    assert (urlsplit(call.path).path, call.headers["Authorization"]) == ("/parse", "Bearer a-long-secret")
    assert parse_qs(urlsplit(call.path).query) == {
        "utterance": ["No & né?"],
        "last_user_utterance": ["Add a swim"],
        "last_agent_utterance": ["I've put that on your calendar."],
    }


def test_a_dfee_reply_of_another_shape_is_a_failure_and_no_program(answers_get):
    with model_server(lambda call: {"program": "x"}) as server, pytest.raises(SystemFailure, match="JSON string"):
        load_system(f"dfee:{server.url}").answer(Query("Hi"))


def test_the_operators_limits_hold_for_every_parser(tmp_path):
    with model_server(lambda call: "") as server:
        local = [f"seq2seq:{tmp_path}", f"few-shot:generative:{tmp_path}"]
        for spec in (f"dfee:{server.url}", f"few-shot:openai:m@{server.url}", *local):
            check_system(spec)
            with pytest.raises(InputError, match="JURYROOM_ALLOW"):
                load_system(spec, access=Access())
    assert server.calls == []


@pytest.mark.parametrize("spec", ["rules:x", "few-shot:lexical", "few-shot:few-shot:generative:a/b", "seq2seq:"])
def test_a_senseless_spec_is_refused(spec):
    with pytest.raises(InputError):
        check_system(spec)


def test_few_shot_sends_the_nearest_examples_with_the_key_and_the_models_options():
    with model_server(lambda call: completion("Sure:\n```\nDeleteEvent(has_subject(gym))\n```")) as server:
        parser = load_system(f"few-shot:openai:m@{server.url}", {"examples": "2", "seed": "7"}, key="a-long-secret")
        assert parser.answer(Query("Cancel today's gym", history=(MADE,))).text == "DeleteEvent(has_subject(gym))"
    (call,) = server.calls
    *_, nearest, _, asked = (message["content"] for message in call.body["messages"])
    assert (len(call.body["messages"]), nearest) == (6, "Cancel today's choir rehearsal")
    assert MADE.answer in asked and asked.endswith("Cancel today's gym")
    assert (call.body["seed"], call.headers["Authorization"]) == (7, "Bearer a-long-secret")


@pytest.mark.parametrize(
    "written, program",
    [
        ('Program: :start(F(has_subject("a)"))). Done (I hope).', ':start(F(has_subject("a)")))'),
        ("F(G(a)", "F(G(a)"),
        ("F(a))", "F(a))"),
        ("I can't.", "I can't."),
    ],
)
def test_a_program_is_unwrapped_but_never_mended(written, program):
    assert few_shot.program_in(written) == program


def test_every_example_runs():
    for example in EXAMPLES:
        assert engine.unknown_calls(syntax.parse(example.program)) == []
        assert Conversation().run(example.program).error is None


class Echo:
    def complete(self, messages):
        if not messages[0].content:
            raise EmptyReply
        return messages[0].content


def test_seq2seq_fills_its_templates_once_and_takes_silence_as_a_program():
    parser = seq2seq.Seq2SeqParser(Echo(), seq2seq.Options(later_turns="A: {last_agent_utterance} U: {utterance}"))
    asked = Query("{last_user_utterance}", history=(MADE,))
    assert parser.answer(asked).text == "A: I've put that on your calendar. U: {last_user_utterance}"
    assert parser.answer(Query("")).text == ""


def test_seq2seq_runs_a_real_model():
    options = {"first_turn": "Translate English to German: {utterance}", "max_tokens": 8}
    parser = load_system(f"seq2seq:{downloaded('google/flan-t5-small')}", options)
    assert "Haus" in parser.answer(Query("The house is big.")).text
