import json

import pytest

from scoring.convqa import orders
from scoring.convqa.protocols import PROTOCOLS, Examiner, dialogues_of
from scoring.convqa.rules import Rules
from scoring.errors import InputError
from scoring.formats.questions import read_questions
from scoring.formats.rewrites import read_rewrites
from scoring.metrics.base import Measure
from scoring.systems.base import Exchange, Reply
from tests.dialogues import TURNS, canard_file, follower, quac_file


class Follower:
    def __init__(self):
        self.queries = []

    def answer(self, query):
        self.queries.append(query)
        return Reply(follower(query.question, [turn.answer for turn in query.history]))


def saved(folder, content, name="file.json"):
    (folder / name).write_bytes(content)
    return folder / name


@pytest.fixture
def passage(tmp_path):
    return read_questions(saved(tmp_path, quac_file(1))).passages[0]


@pytest.mark.parametrize(
    ("protocol", "history"),
    [
        ("gold", [("What was her first album?", "Salt Roads"), ("Did it sell well?", "sold two million copies")]),
        ("pred", [("What was her first album?", "Tin Harbour"), ("Did it sell well?", "badly")]),
        (
            "rewrite",
            [("What was her first album?", "Tin Harbour"), ("Did Salt Roads sell well?", "sold two million copies")],
        ),
        ("replace", [("What was her first album?", "Tin Harbour"), (TURNS[1][2], "sold two million copies")]),
    ],
)
def test_each_protocol_shows_its_history_and_changes_only_invalid_questions(protocol, history, passage, tmp_path):
    system, rewrites = Follower(), read_rewrites(saved(tmp_path, canard_file()))
    steps = list(Examiner("follower", system, Rules(), rewrites).steps(passage, protocol))
    last = system.queries[-1]
    assert (last.question, last.history) == (TURNS[2][0], tuple(Exchange(*turn) for turn in history))
    assert (last.title, last.section, last.passage[-8:]) == ("Mara Quill", "Part 0", "Cardiff.")
    assert [step.invalid for step in steps] == [False, protocol in ("rewrite", "replace"), False]


def test_replace_asks_an_invalid_question_unchanged_if_nobody_rewrote_it(passage):
    step = list(Examiner("follower", Follower(), Rules(), {}).steps(passage, "replace"))[1]
    assert (step.invalid, step.changed, step.answer) == (True, False, "badly")
    assert step.gold_referents == [{"mention": "it", "antecedent": "Salt Roads"}]
    assert step.own_referents == [{"mention": "it", "antecedent": "Tin Harbour"}]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_going_on_from_any_turn_gives_the_same_dialogue(protocol, passage):
    whole = list(Examiner("follower", Follower(), Rules(), {}).steps(passage, protocol))
    for cut in range(len(whole) + 1):
        done, system = [Exchange(step.asked, step.answer) for step in whole[:cut]], Follower()
        assert list(Examiner("follower", system, Rules(), {}).steps(passage, protocol, done)) == whole[cut:]
        assert len(system.queries) == len(whole) - cut


def test_protocols_share_identical_calls(passage):
    system = Follower()
    examiner = Examiner("follower", system, Rules(), {})
    assert sum(len(list(examiner.steps(passage, protocol))) for protocol in PROTOCOLS) == 12
    assert len(system.queries) == 1 + 3 * 2  # all share the first question, and replace without rewrites is pred


def test_a_file_without_dialogues_is_refused(tmp_path):
    rows = json.dumps([{"id": "1", "context": "An owl.", "question": "What?", "answers": ["owl"]}]).encode()
    with pytest.raises(InputError, match="holds no dialogues"):
        dialogues_of(read_questions(saved(tmp_path, rows)), "file.json")


def test_rewrites_are_read_from_a_table_too_and_counted_from_one(tmp_path):
    table = "quac dialog id;question_no;rewrite\r\nD7;1,0;Who is Quill?\r\nD7;2;\r\n".encode("utf-16")
    assert read_rewrites(saved(tmp_path, table, "rewrites.csv")) == {"D7_q#0": "Who is Quill?"}
    with pytest.raises(InputError, match="counting from 1"):
        read_rewrites(saved(tmp_path, b'[{"QuAC_dialog_id": "D7", "Question_no": 0, "Rewrite": "Who?"}]'))
    with pytest.raises(InputError, match="no CANARD record"):
        read_rewrites(saved(tmp_path, quac_file()))


def test_canards_numbers_lead_to_quacs_questions(real_data):
    path = real_data / "canard" / "canard_dev_32.json"
    asked = {each.id: each.text for _, each in read_questions(real_data / "canard" / "quac_train_32.json").questions()}
    assert [asked[key].strip() for key in read_rewrites(path)] == [
        row["Question"].strip() for row in json.loads(path.read_bytes())
    ]


def around(value, margin):
    return Measure(value=value, low=value - margin, high=value + margin)


def test_pairs_that_judges_order_differently_come_first_and_a_tie_is_no_order():
    human = {"a": around(50, 3), "b": around(70, 4), "c": around(71, 4)}
    gold = {"a": around(60, 1), "b": around(40, 1), "c": around(40, 1), "d": around(10, 1)}
    found = orders.pairs({"human": human, "gold": gold}, {})
    assert [(pair.first, pair.second, pair.dissenters, pair.clearly_differs) for pair in found[:2]] == [
        ("b", "a", ["gold"], True),
        ("c", "a", ["gold"], True),
    ]
    assert found[0].gaps["human"] == orders.Gap(20, 15, 25)
    assert [pair.dissenters for pair in found[2:]] == [[]] * 4
    [close] = orders.pairs(
        {"human": {"a": around(51, 9), "b": around(50, 9)}, "pred": {"a": gold["d"], "b": gold["b"]}}, {}
    )
    assert (close.dissenters, close.clearly_differs) == (["pred"], False)
