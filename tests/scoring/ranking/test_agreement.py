import evalica
import numpy as np
import pandas as pd
import pytest

from scoring.ranking.agreement import nominal_alpha
from scoring.votes import Vote
from tests.scoring.ranking.helpers import record, result_of, study


def test_krippendorffs_own_example():
    """Four observers, twelve units and missing values, from "Computing Krippendorff's Alpha-Reliability"."""
    table = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    cells = [(u, r, int(value)) for r, row in enumerate(table) for u, value in enumerate(row) if value != "."]
    result = nominal_alpha(*np.array(cells).T)
    assert (result.alpha, result.units) == (pytest.approx(0.743, abs=0.0005), 11)


def test_alpha_is_evalicas_with_each_unit_in_both_orders():
    rows = study({"a": 1, "b": 0}, raters=4)
    winners = np.array([(row.left if row.winner == "left" else row.right) == "a" for row in rows], dtype=float)
    expected = evalica.alpha(pd.DataFrame(np.append(winners, 1 - winners).reshape(-1, 4).T)).alpha
    assert result_of(rows).agreement.alpha == pytest.approx(expected)


@pytest.mark.parametrize("wins_for_a", [100, 50, 0])
def test_raters_who_agree_get_the_same_high_alpha_whichever_system_is_better(wins_for_a):
    sides = [("left", "right") if n < wins_for_a else ("right", "left") for n in range(100)]
    rows = [Vote("a", "b", usual, str(n), rater="x") for n, (usual, _) in enumerate(sides)]
    rows += [Vote("a", "b", both[n < 4], str(n), rater="y") for n, both in enumerate(sides)]
    agreement = result_of(rows).agreement
    assert (agreement.raw, agreement.alpha) == pytest.approx((0.96, 0.92), abs=0.001)


def test_agreement_is_about_systems_not_sides():
    def alpha(firsts, seconds):
        rows = [Vote("a", "b", winner, str(n), rater="x") for n, winner in enumerate(firsts)]
        rows += [Vote("b", "a", winner, str(n), rater="y") for n, winner in enumerate(seconds)]
        return result_of(rows).agreement.alpha

    assert alpha(["left", "right", "tie"], ["right", "left", "tie"]) == 1
    assert alpha(["left"] * 3, ["left"] * 3) < 0


def test_renaming_a_system_changes_nothing():
    before = result_of(study({"a": 1.5, "b": 0, "c": -1.5})).agreement
    assert result_of(study({"z": 1.5, "b": 0, "c": -1.5})).agreement.alpha == pytest.approx(before.alpha)


def test_nobody_agrees_with_themselves():
    rows = study({"a": 1, "b": 0}, raters=3)
    assert result_of(rows * 2).agreement.alpha == pytest.approx(result_of(rows).agreement.alpha)


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        (record("a", "b", 2, 2), "no items"),
        (record("a", "b", 2, 2, item="i", rater="r"), "No two raters"),
        (record("a", "b", 4, item="i"), "no raters"),
        ([Vote("a", "b", "tie", "i", rater=rater) for rater in "xy"], "the same"),
    ],
)
def test_a_missing_alpha_has_a_reason(rows, reason):
    agreement = result_of(rows).agreement
    assert agreement.alpha is None
    assert reason in agreement.reason
