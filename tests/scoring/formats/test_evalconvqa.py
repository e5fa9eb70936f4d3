import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.chats.judged import Chat, JudgedTurn, Judgment
from scoring.errors import InputError
from scoring.formats.evalconvqa import read_evalconvqa, write_evalconvqa
from scoring.qa import CANNOT_ANSWER, Answer

PASSAGE = "🐝 The mill was built in 1820."
YES = {"valid": "y", "answerable": "y", "correct": "y"}


def turn(number=0, **changes):
    return {"turn_id": number, "question": "When?", "answer": "in 1820", **YES, "gold_anno": [], **changes}


def conversation(*turns, **changes):
    return {"model_name": "m", "context": f"{PASSAGE} CANNOTANSWER", "dialog_id": "d_0", "qas": list(turns), **changes}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / "chats.json"

    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else json.dumps({"data": [content]}).encode())
        return read_evalconvqa(path)

    return read


def test_flags_become_labels_and_later_ones_may_be_left_out(read):
    turns = [
        turn(3, correct="", gold_anno=["1820", "not there", CANNOT_ANSWER]),
        turn(0),
        {"turn_id": 1, "question": "Eh?", "answer": "mill", "valid": "n"},
        turn("2", answer=CANNOT_ANSWER, answerable=False, correct=None),
    ]
    found = read(conversation(*turns))
    (chat,) = found.chats
    assert (chat.system, chat.item, chat.passage, found.warnings) == ("m", "d_0", PASSAGE, [])
    assert [each.verdict for each in chat.turns] == ["correct", "invalid", "unanswerable", "incorrect"]
    assert chat.turns[3].judgments[0].spans == (Answer("1820", 24), Answer("not there"))


def test_flags_that_contradict_the_protocol_and_repeated_conversations_are_warned_of(read):
    odd = conversation(turn(0, answer=CANNOT_ANSWER), turn(1, answerable="n"))
    found = read(gzip.compress(f"{json.dumps(odd)}\r\n{json.dumps(odd)}".encode("utf-16")))
    assert [each.right for each in found.chats[1].turns] == [False, False]
    assert "'d_0 turn 0', 'd_0 turn 1'" in found.warnings[0] and "word for word" in found.warnings[1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"model,context\n", "not JSON"),
        (b'{"data": []}', "no conversations"),
        ({"title": "A QuAC article", "paragraphs": []}, 'conversation 1: the field "model_name" is missing'),
        (conversation(), '"qas" is missing, empty'),
        (conversation(turn(0), turn(2)), "none left out or repeated"),
        (conversation(turn(0), turn(0)), "none left out or repeated"),
        (conversation(turn(valid="maybe")), "turn 1: \"valid\" is 'maybe'"),
        (conversation(turn(correct=None)), '"correct" is missing or null'),
        (conversation(turn(), context=" "), '"context" is blank'),
    ],
)
def test_a_faulty_file_is_refused_with_the_place(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_the_written_file_has_the_published_layout_and_the_majoritys_verdict():
    spans = [(Answer("1820", 24),), (), (Answer("in 1820", 21),)]
    judgments = list(map(Judgment, "abc", ["incorrect", "correct", "incorrect"], spans))
    declined = JudgedTurn("When?", CANNOT_ANSWER, [Judgment("a", "unanswerable")])
    written = write_evalconvqa([Chat("1", "m", "d_0", PASSAGE, [JudgedTurn("When?", "mill", judgments), declined])])
    turns = (
        turn(answer="mill", correct="n", gold_anno=["1820", "in 1820"]),
        turn(1, answer=CANNOT_ANSWER, answerable="n"),
    )
    assert json.loads("".join(written)) == {"data": [conversation(*turns, context=PASSAGE)]}


texts = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), min_size=1).filter(str.strip)


@given(
    texts, st.lists(st.tuples(texts, st.sampled_from(["invalid", "unanswerable", "correct", "incorrect"])), min_size=1)
)
def test_what_is_written_is_read_back(read, passage, said):
    turns = [JudgedTurn(text, text, [Judgment("", label)]) for text, label in said]
    chats = [Chat("1", "m", "d", passage, turns)]
    found = read("".join(write_evalconvqa(chats, simulated=True)).encode())
    assert (found.chats, found.simulated, found.warnings) == (chats, True, [])


@pytest.mark.parametrize(("texts", "gold"), [(["mill", "1820", "1820"], ["1820"]), (["mill", "1820"], ["mill"])])
def test_an_outvoted_span_is_not_gold(texts, gold):
    judgments = [Judgment(f"r{n}", "incorrect", (Answer(text),)) for n, text in enumerate(texts)]
    written = write_evalconvqa([Chat("1", "m", "d_0", PASSAGE, [JudgedTurn("When?", "No idea", judgments)])])
    assert json.loads("".join(written))["data"][0]["qas"][0]["gold_anno"] == gold
