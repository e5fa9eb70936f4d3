import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit

from scoring.metrics.statistics import holm
from tests.scoring.ranking.helpers import record, result_of


@given(st.integers(0, 80), st.integers(1, 80), st.integers(0, 9), st.booleans())
@pytest.mark.slow
def test_independent_votes_get_the_exact_binomial_test(wins, losses, ties, named):
    rows = record("a", "b", wins, losses, ties)
    if named:
        rows = [row._replace(item=str(n), rater="the only one") for n, row in enumerate(rows)]
    cells = result_of(rows, resamples=10).wins
    assert [cell.p for cell in cells] == pytest.approx([stats.binomtest(wins, wins + losses).pvalue] * 2)
    assert [cell.design_effect for cell in cells] == [1, 1]


def test_cells_count_both_sides_of_the_screen():
    first, second = result_of(record("a", "b", 5, 1, 1) + record("b", "a", 1, 1, 1)).wins
    assert (first.system, first.opponent, first.wins, first.losses, first.ties) == ("a", "b", 6, 2, 2)
    assert (first.rate, second.rate, second.wins) == (0.7, 0.3, 2)


def test_only_ties_are_no_evidence():
    assert [cell.p for cell in result_of(record("a", "b", ties=9)).wins] == [1, 1]


def test_holm_steps_down_and_never_reverses_the_order():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005])) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm(np.array([0.6, 0.9])).tolist() == [1, 1]


def test_each_pair_that_met_counts_once_in_the_correction():
    best = result_of(record("a", "b", 9, 1) + record("b", "c", 6, 4)).wins[0]
    assert best.p_holm == pytest.approx(2 * stats.binomtest(9, 10).pvalue)


@pytest.mark.parametrize("shared", ["item", "rater"])
def test_unanimous_clusters_count_as_one_vote_each(shared):
    rows = [row._replace(**{shared: str(n)}) for n, row in enumerate(record("a", "b", 60, 40))]
    cell = result_of(rows * 10).wins[0]
    assert cell.design_effect == pytest.approx(10, rel=0.02)
    assert cell.p == pytest.approx(stats.binomtest(60, 100).pvalue, rel=0.1)


@pytest.mark.slow
def test_item_effects_raise_no_more_false_alarms_than_the_level():
    random, ours, naive = np.random.default_rng(0), [], []
    for _ in range(200):
        wins = random.binomial(10, expit(random.normal(0, 1.5, 25)))
        rows = [row for n, won in enumerate(wins) for row in record("a", "b", won, 10 - won, item=str(n))]
        ours.append(result_of(rows, resamples=10).wins[0].p < 0.05)
        naive.append(stats.binomtest(wins.sum(), 250).pvalue < 0.05)
    assert 0.01 <= np.mean(ours) <= 0.08
    assert np.mean(naive) > 0.2
