import numpy as np

from scoring.votes import UNKNOWN, Vote, Votes

ROWS = [
    Vote("b", "a", "left", item="j", rater="s", seconds=3.0),
    Vote("a", "c", "tie", criterion="help", rater="r"),
    Vote("c", "b", "right", item="i"),
]


def test_codes_index_sorted_names_and_blanks_are_unknown():
    votes = Votes.from_rows(ROWS)
    assert (votes.systems, votes.items, votes.criteria) == (("a", "b", "c"), ("i", "j"), ("help", "overall"))
    assert (votes.left.tolist(), votes.right.tolist()) == ([1, 0, 2], [0, 2, 1])
    assert (votes.item.tolist(), votes.rater.tolist()) == ([1, UNKNOWN, 0], [1, 0, UNKNOWN])
    assert votes.score.tolist() == [1, 0.5, 0]
    np.testing.assert_equal(votes.seconds, [3, np.nan, np.nan])


def test_codes_do_not_depend_on_the_order_of_rows():
    assert Votes.from_rows(ROWS[::-1]).left.tolist() == [2, 0, 1]


def test_excluding_raters_keeps_names_and_anonymous_votes():
    votes = Votes.from_rows(ROWS).without_raters(["s", "nobody", ""])
    assert (votes.score.tolist(), votes.raters) == ([0.5, 0], ("r", "s"))


def test_one_simulated_vote_marks_them_all():
    assert not Votes.from_rows(ROWS).simulated
    assert Votes.from_rows([Vote("a", "b", "tie", simulated=True), *ROWS]).simulated


def test_no_rows_give_no_votes():
    assert len(Votes.from_rows([])) == 0
