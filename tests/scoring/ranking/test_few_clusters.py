"""Few items or raters, and the system that happens to come first."""

import pytest
from scipy import stats

from scoring.votes import Vote
from tests.rigs.few_clusters import USUAL, among_equals, measure, power
from tests.rigs.rankings import Design, Effects
from tests.scoring.ranking.helpers import result_of, study


@pytest.mark.parametrize("design", [Design(4, 3, 60, 20), Design(4, 40, 2, 2), Design(4, 40, 3, 3)])
@pytest.mark.slow
def test_equal_systems_are_seldom_told_apart(design):
    found = measure(among_equals(design), USUAL, studies=100)
    assert found.false_tests <= 0.05
    assert found.narrowed <= 0.07
    assert found.coverage >= 0.94


def test_three_raters_still_find_a_large_difference():
    assert power(Design(2, 100, 3, 3), Effects(0.7, 0.2), studies=60) >= 0.8


@pytest.mark.slow
def test_the_first_of_eight_equals_is_covered():
    assert measure(among_equals(Design(8, 30, 60, 1)), USUAL, studies=120).leader_coverage >= 0.92


def test_only_the_ends_that_face_rivals_reach_further():
    first, *middle, last = result_of(study(dict.fromkeys("abcde", 0), raters=20)).systems
    assert first.ability - first.low > 1.15 * (first.high - first.ability)
    assert last.high - last.ability > 1.15 * (last.ability - last.low)
    assert [each.high + each.low for each in middle] == pytest.approx([2 * each.ability for each in middle])


def panel(raters):
    """Each prefers `a` on the same 70 items of 100."""
    return [Vote("a", "b", "left" if n < 70 else "right", f"i{n}", rater=f"r{r}") for n in range(100) for r in raters]


def test_two_colleagues_get_their_own_answer_beside_the_safe_one():
    result = result_of(panel(range(2)))
    own = result.for_these_raters
    assert result.wins[0].p > 0.05
    assert (own.raters, own.systems[0].ability, own.systems[0].rank_range) == (2, result.systems[0].ability, "1")
    assert own.wins[0].p < 0.001
    assert own.wins[0].p >= stats.binomtest(70, 100).pvalue  # their agreement adds nothing to the 100 items


@pytest.mark.parametrize("raters", [1, 8])
def test_a_lone_rater_and_a_large_panel_have_one_answer(raters):
    assert result_of(panel(range(raters))).for_these_raters is None


def test_a_pair_that_one_of_several_raters_judged_is_that_raters_taste():
    rows = panel([0]) + [row._replace(right="c") for row in panel([1])]
    result = result_of(rows)
    assert min(cell.p for cell in result.wins) > 0.5
    assert max(cell.p for cell in result.for_these_raters.wins) < 0.001
