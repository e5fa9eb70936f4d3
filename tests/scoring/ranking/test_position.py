import math

import pytest

from tests.scoring.ranking.helpers import record, result_of, study


def test_two_systems_give_half_the_log_odds_ratio_and_woolfs_interval():
    bias = result_of(record("a", "b", 800, 200) + record("b", "a", 400, 600)).position_bias
    assert bias.log_odds == pytest.approx((math.log(800 / 200) + math.log(400 / 600)) / 2, abs=0.005)
    error = math.sqrt(1 / 800 + 1 / 200 + 1 / 400 + 1 / 600) / 2
    assert bias.high - bias.low == pytest.approx(2 * 1.96 * error, rel=0.01)


def test_a_strong_system_mostly_on_the_left_is_no_bias():
    bias = result_of(record("a", "b", 810, 90) + record("b", "a", 10, 90)).position_bias
    assert bias.left_share == 0.82
    assert bias.log_odds == pytest.approx(0, abs=0.03)


def test_a_planted_bias_is_found():
    bias = result_of(study({"a": 1, "b": 0, "c": -1}, items=200, bias=0.5)).position_bias
    assert 0.3 < bias.low < 0.5 < bias.high < 0.7


def test_fixed_sides_leave_the_bias_unknown():
    bias = result_of(record("teacher", "a", 30, 10) + record("teacher", "b", 20, 20)).position_bias
    assert (bias.log_odds, bias.low, bias.high) == (None, None, None)
    assert "never changed sides" in bias.reason


def test_raters_with_opposite_habits_widen_the_interval():
    rows = []
    for rater in range(10):
        counts = (18, 2) if rater % 2 else (2, 18)
        rows += record("a", "b", *counts, rater=str(rater)) + record("b", "a", *counts, rater=str(rater))
    nameless = [row._replace(rater="") for row in rows]
    assert result_of(rows).position_bias.high > 4 * result_of(nameless).position_bias.high > 0
