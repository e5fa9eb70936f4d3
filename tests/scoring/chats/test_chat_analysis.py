import csv
import io
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.chats.agreement import fleiss_kappa
from scoring.chats.analysis import _share_right, _valid_turns, analyse_chats
from scoring.chats.judged import Chat, JudgedTurn, Judgment, is_right, majority
from scoring.chats.tables import chat_tables
from scoring.plots.chats import chat_plots
from scoring.qa import CANNOT_ANSWER

LABELS = {"v": "invalid", "u": "unanswerable", "c": "correct", "i": "incorrect"}


def chat(name, system, *turns, item="passage"):
    """Each turn is its judges' labels as letters, after a ! if the system declined."""
    judged = [
        JudgedTurn(
            "Why?",
            CANNOT_ANSWER if turn.startswith("!") else "Because.",
            [Judgment(f"rater{number}", LABELS[letter]) for number, letter in enumerate(turn.lstrip("!"))],
        )
        for turn in turns
    ]
    return Chat(str(name), system, item, turns=judged)


@pytest.mark.parametrize(
    ("votes", "verdict"),
    [("icc", "c"), ("cvv", "v"), ("vcc", "c"), ("ci", "c"), ("ic", "i"), ("vui", "u"), ("cui", "i"), ("cuu", "u")],
)
def test_the_majority_decides_and_the_earliest_judge_breaks_ties(votes, verdict):
    assert majority([LABELS[letter] for letter in votes]) == LABELS[verdict]


@given(st.lists(st.sampled_from(["unanswerable", "correct", "incorrect"]), min_size=1, max_size=7))
def test_an_answer_is_right_when_most_judges_found_it_so(labels):
    lead = 2 * labels.count("correct") - len(labels)
    assert is_right(majority(labels), "Because.") == (lead > 0 if lead else labels[0] == "correct")


def test_kappa_matches_the_textbook_example_of_ten_subjects_and_fourteen_raters():
    counts = [
        *([0, 0, 0, 0, 14], [0, 2, 6, 4, 2], [0, 0, 3, 5, 6], [0, 3, 9, 2, 0], [2, 2, 8, 1, 1]),
        *([7, 7, 0, 0, 0], [3, 2, 6, 3, 0], [2, 5, 3, 2, 2], [6, 5, 2, 1, 0], [0, 2, 2, 3, 7]),
    ]
    subjects = [[category for category, count in enumerate(row) for _ in range(count)] for row in counts]
    assert fleiss_kappa(subjects).value == pytest.approx(0.210, abs=5e-4)


def test_kappa_allows_uneven_judges_and_is_missing_where_undefined():
    # Observed (1 + 1/3) / 2; the shares are 2/3 and 1/3, so chance is 5/9.
    assert fleiss_kappa(["aa", "abb", "b"]).value == pytest.approx(0.25)
    assert [fleiss_kappa(each).value for each in ([], ["a", "b"], ["aa", "aaa"])] == [None] * 3


def test_each_share_is_taken_of_the_right_turns():
    chats = [chat(1, "s", "c", "i", "!u", "v", "!i"), chat(2, "s", "c", "u", "u", "!v", "c")]
    (result,) = analyse_chats(chats).systems
    shares = (result.accuracy, result.answerable_accuracy, result.unanswerable_precision, result.unanswerable_recall)
    assert [(round(share.value, 1), share.turns) for share in shares] == [(50, 8), (60, 5), (50, 2), (33.3, 3)]
    assert [(each.turn, each.value) for each in result.by_turn] == [(0, 100), (1, 0), (2, 50), (4, 50)]
    assert result.invalid == 2 and result.unanswerable_precision.low is None  # all in one conversation


def test_what_cannot_be_computed_is_missing():
    analysis = analyse_chats([chat(1, "silent", "v"), chat(2, "eager", "i")])
    eager, silent = analysis.systems
    assert (eager.accuracy.value, eager.unanswerable_precision, silent.accuracy) == (0, None, None)
    assert analysis.differences == [] and analysis.agreement.labels.value is None


def test_intervals_cover_the_truth_when_conversations_go_well_or_badly_as_a_whole():
    chance, covered = random.Random(0), 0
    for _ in range(200):
        skills = [chance.betavariate(1.4, 0.6) for _ in range(15)]
        chats = [chat(n, "s", *chance.choices("ci", [skill, 1 - skill], k=10)) for n, skill in enumerate(skills)]
        accuracy = _share_right(_valid_turns(chats))
        covered += accuracy.low <= 70 <= accuracy.high
    assert 180 <= covered < 200  # taking the turns as independent covers about three in four


def test_systems_are_compared_on_the_passages_that_both_have():
    chats = [chat(f"a{n}", "a", "c", "c", item=f"p{n}") for n in range(4)]
    chats += [chat(f"b{n}", "b", *turns, item=f"p{n}") for n, turns in enumerate(["ci", "ii", "ci"])]
    analysis = analyse_chats(chats)
    (gap,) = analysis.differences
    # The differences 50, 100 and 50 give t = 4 on two degrees of freedom.
    assert (gap.system, gap.passages, round(gap.difference, 1), round(gap.p, 4)) == ("a", 3, 66.7, 0.0572)
    assert "1 of the 4 passages" in analysis.warnings[-1]


@pytest.mark.slow
def test_tables_and_plots_keep_names_as_text_and_say_when_they_are_simulated():
    name = "=$x_1$ & <b>"
    analysis = analyse_chats([chat(1, name, "cc", "!uu"), chat(2, name, "ic"), chat(3, "b", "vv")], simulated=True)
    files = chat_tables(analysis) | chat_plots(analysis)
    row = next(csv.DictReader(io.StringIO(files["systems.csv"].decode("utf-8-sig"))))
    assert (row["measure"], round(float(row["value"]), 1), row["simulated"].lower()) == ("accuracy", 66.7, "true")
    assert not row["system"].startswith("=") and rb"=\$x\_1\$ \&" in files["systems.tex"]
    for file in ("systems.tex", "turns.tex", "differences.tex", "accuracy.svg", "turns.svg", "unanswerable.svg"):
        assert b">SIMULATED<" in files[file] or rb"\textbf{SIMULATED}" in files[file]
    assert b"=$x_1$ &amp; &lt;b&gt;" in files["turns.svg"]
