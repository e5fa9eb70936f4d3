"""Both kinds of chat allow for the annotators who held the conversations."""

import pytest

from scoring.chats.analysis import analyse_chats
from scoring.chats.judged import Chat, JudgedTurn, Judgment
from scoring.dataflow.success import GoalChat, analyse_success
from tests.rigs.chats import CALENDAR, Scene, coverage, found


@pytest.mark.parametrize("scene", [Scene(50, 6, 0.5, 0.3), Scene(100, 4, 0.8, 0.4, *CALENDAR)])
@pytest.mark.slow
def test_intervals_and_tests_hold_when_annotators_differ(scene):
    assert coverage(scene, studies=250) >= 0.93
    assert found(scene, studies=60) <= 0.05


def as_qa_chats(verdicts):
    return analyse_chats(
        [
            Chat(f"{system}{item}", system, item, turns=[JudgedTurn("Why?", "So.", [Judgment(rater, label)])])
            for system, item, rater, right in verdicts
            for label in ["correct" if right else "incorrect"]
        ]
    )


def as_calendar_chats(verdicts):
    return analyse_success([GoalChat(*verdict, marks=[verdict[-1]]) for verdict in verdicts])


@pytest.mark.parametrize(("analyse", "share"), [(as_qa_chats, "accuracy"), (as_calendar_chats, "success")])
def test_one_annotators_taste_is_a_result_for_these_raters_only(analyse, share):
    # Only the first of three annotators finds `b` wrong.
    verdicts = [("a", f"i{n}", f"r{(n + 1) % 3}", True) for n in range(60)]
    verdicts += [("b", f"i{n}", f"r{n % 3}", n % 3 > 0) for n in range(60)]
    analysis = analyse(verdicts)
    [safe], [own] = analysis.differences, analysis.for_these_raters.differences
    assert safe.difference == own.difference == pytest.approx(100 / 3)
    assert own.p_holm < 0.001 < 0.3 < safe.p_holm
    assert getattr(analysis.systems[1], share).low < 20 < 50 < analysis.for_these_raters.systems[1].low
    assert "only 3 annotators" in " ".join(analysis.warnings)


def test_a_system_with_an_annotator_of_its_own_cannot_be_told_from_them():
    verdicts = [(name, f"i{n}", name, n < right) for name, right in (("a", 25), ("b", 5)) for n in range(30)]
    analysis = as_calendar_chats(verdicts)
    assert (analysis.differences[0].p, analysis.differences[0].low) == (None, None)
    assert analysis.for_these_raters.differences[0].p < 0.001
