import math

import numpy as np
import pytest
from scipy import stats

from tests.rigs.rankings import DESIGNS, EFFECTS, coverage
from tests.scoring.ranking.helpers import record, result_of, study, systems_of

pytestmark = pytest.mark.slow


def margin(system):
    return (system.high - system.low) / 2


@pytest.mark.parametrize(
    ("design", "effects"),
    [
        ("5 systems, 60 items, 40 raters", "both"),
        ("5 systems, 60 items, 40 raters", "neither"),
        ("10 systems, 13 items, 8 raters", "both"),
        ("5 systems, 40 items, one rater", "item"),
    ],
)
def test_intervals_cover_the_truth(design, effects):
    assert 0.93 <= coverage(DESIGNS[design], EFFECTS[effects], studies=250) <= 0.98


def test_independent_votes_give_woolfs_interval():
    system = systems_of(record("a", "b", 300, 100), resamples=20_000)["a"]
    assert margin(system) == pytest.approx(1.96 * math.sqrt(1 / 300 + 1 / 100) / 2, rel=0.02)


@pytest.mark.parametrize("shared", ["item", "rater"])
def test_copies_of_a_vote_add_no_evidence(shared):
    rows = [row._replace(**{shared: str(n)}) for n, row in enumerate(record("a", "b", 120, 80))]
    assert margin(systems_of(rows * 10)["a"]) == pytest.approx(margin(systems_of(rows)["a"]), rel=0.08)


@pytest.mark.parametrize("blank", [{}, {"item": ""}, {"rater": ""}])
def test_repeating_every_vote_does_not_narrow_intervals(blank):
    ratios = []
    for seed in range(20):
        rows = [row._replace(**blank) for row in study({"a": 0.6, "b": 0.2, "c": -0.2, "d": -0.6}, 30, 30, seed=seed)]
        once, twice = (systems_of(rows * times, resamples=20_000) for times in (1, 2))
        ratios += [margin(twice[name]) / margin(once[name]) for name in once]
    assert np.mean(ratios) > 0.99


def test_a_lone_rater_without_items_gives_the_intervals_of_independent_votes():
    rows = record("a", "b", 70, 30) + record("b", "c", 70, 30) + record("c", "a", 60, 40)
    named = systems_of([row._replace(rater="me") for row in rows])
    for name, system in systems_of(rows).items():
        assert margin(named[name]) == pytest.approx(margin(system), rel=0.08)


def test_few_items_give_the_t_interval_of_their_win_rates():
    wins = np.array([20, 35, 50, 50, 65, 80])
    rows = [row for n, won in enumerate(wins) for row in record("a", "b", won * 10, 1000 - won * 10, item=str(n))]
    low, high = stats.ttest_1samp(wins / 100, 0.5).confidence_interval()
    # At even odds, a gap in log odds is four times that in win rate, and each system takes half.
    assert margin(systems_of(rows, resamples=20_000)["a"]) == pytest.approx(high - low, rel=0.02)


@pytest.mark.parametrize("votes", [1, 10, 1000])
def test_an_unbeaten_system_has_a_finite_interval_of_some_width(votes):
    rows = [row._replace(item=str(n), rater=str(n % 7)) for n, row in enumerate(record("a", "b", votes))]
    system = systems_of(rows)["a"]
    assert 0 < system.ability < 4
    assert system.low + 1 < system.ability < system.high - 1
    assert (system.low > 0) == (votes > 1)
    assert system.thin


def test_rank_ranges_separate_only_what_the_votes_do():
    rows = record("a", "b", 180, 20) + record("a", "c", 180, 20) + record("b", "c", 102, 98)
    ranges = {name: (system.rank, system.rank_range) for name, system in systems_of(rows).items()}
    assert ranges == {"a": (1, "1"), "b": (2, "2–3"), "c": (3, "2–3")}


def test_equal_systems_share_a_rank():
    rows = record("a", "b", 7, 3) + record("b", "c", 7, 3) + record("c", "a", 7, 3)
    assert [system.rank for system in result_of(rows).systems] == [1, 1, 1]


def test_many_equal_systems_are_seldom_told_apart():
    equals = dict.fromkeys("abcdefghijkl", 0)
    ranges = [s.rank_range for seed in range(15) for s in result_of(study(equals, seed=seed)).systems]
    assert ranges.count("1–12") / len(ranges) >= 0.93
