import csv
from itertools import permutations

import numpy as np
import pytest
from scipy.special import log_expit, softmax

from scoring.formats.votes import read_rater_list, read_votes
from scoring.ranking import posterior as module
from scoring.ranking.analysis import analyse
from scoring.ranking.posterior import posterior
from tests.scoring.ranking.helpers import analysed, record, study


def test_the_teacher_test_matches_its_published_fits(real_data):
    folder = real_data / "teacher-test"
    votes = read_votes(folder / "votes.csv").without_raters(read_rater_list(folder / "excluded-raters.txt"))
    ours = {(row.criterion, row.item, row.system): row for row in analyse(votes, per_item=True).items}
    with (folder / "published.csv").open() as file:
        theirs = {(row["criterion"], row["item"], row["system"]): row for row in csv.DictReader(file)}
    assert ours.keys() == theirs.keys()
    for field, limit in (("ability", 0.07), ("rank", 0.03)):
        assert np.mean([abs(getattr(ours[key], field) - float(theirs[key][field])) for key in ours]) <= limit

    def helpfulness(system):
        return np.mean([row.ability for row in ours.values() if (row.criterion, row.system) == ("help", system)])

    assert helpfulness("blender_9B") - helpfulness("Teacher") == pytest.approx(-0.75, abs=0.05)
    assert helpfulness("GPT-3 Davinci") - helpfulness("Teacher") == pytest.approx(-0.93, abs=0.05)


@pytest.mark.parametrize("hamiltonian", [False, True])
@pytest.mark.parametrize(("wins", "votes"), [((1, 0), (1, 0)), ((5, 2.5), (6, 6)), ((200, 0), (200, 200))])
def test_two_systems_match_numerical_integration(wins, votes, hamiltonian, monkeypatch):
    if hamiltonian:
        monkeypatch.setattr(module, "FEWEST_EFFECTIVE_DRAWS", np.inf)
    gap, bias = np.meshgrid(np.linspace(-12, 12, 600), np.linspace(-6, 6, 300))
    log_density = -(gap**2) / 4 - bias**2 / 2
    for odds, won, count in zip((bias + gap, bias - gap), wins, votes, strict=True):
        log_density += won * log_expit(odds) + (count - won) * log_expit(-odds)
    mass = softmax(log_density)

    fit = posterior(np.array([0, 1]), np.array([1, 0]), np.array(wins, float), np.array(votes, float), seed=0)
    mean, behind = (mass * gap).sum() / 2, mass[gap < 0].sum()
    assert fit.ability == pytest.approx([mean, -mean], abs=0.03)
    assert fit.rank == pytest.approx([1 + behind, 2 - behind], abs=0.02)


def test_even_votes_leave_the_prior_of_the_common_level():
    first, _ = analysed(
        record("a", "b", 5000, 5000, item="i") + record("b", "a", 5000, 5000, item="i"), per_item=True
    ).items
    assert (first.low, first.high) == pytest.approx((-1.96 / 2**0.5, 1.96 / 2**0.5), abs=0.05)


def test_a_hundred_systems_with_one_sided_votes_stay_right():
    """Fifty like pairs must get like answers, which a handful of effective draws would not give."""
    sides = np.array([pair for first in range(0, 100, 2) for pair in permutations((first, first + 1))]).T
    data = (*sides, np.tile([20.0, 0.0], 50), np.full(100, 20.0))
    gap = np.linspace(-10, 14, 2000)
    # So many votes pin the position bias close to 0.
    mean = softmax(40 * log_expit(gap) - gap**2 / 4) @ gap / 2
    fit = posterior(*data, seed=0)
    assert fit.ability == pytest.approx(np.tile([mean, -mean], 50), abs=0.08)
    assert fit.rank.sum() == pytest.approx(100 * 101 / 2, abs=0.01)


def test_items_with_different_numbers_of_systems_are_pointed_out():
    rows = record("a", "b", 3, item="two") + record("a", "b", 3, item="three") + record("b", "c", 3, item="three")
    analysis = analysed(rows, per_item=True)
    assert {row.item: row.out_of for row in analysis.items} == {"two": 2, "three": 3}
    assert any("different numbers of systems (2 to 3)" in warning for warning in analysis.warnings)


def test_unconnected_groups_are_ranked_apart_on_an_item():
    items = analysed(record("a", "b", 9, item="i") + record("c", "d", 9, item="i"), per_item=True).items
    assert [(row.system, round(row.rank), row.out_of) for row in items] == [
        ("a", 1, 2),
        ("b", 2, 2),
        ("c", 1, 2),
        ("d", 2, 2),
    ]


def test_missing_links_and_missing_items_are_pointed_out():
    rows = record("a", "b", 1, item="i") + record("c", "d", 1, item="i") + record("b", "c", 2)
    warnings = " ".join(analysed(rows, per_item=True).warnings)
    assert "leave out 2 votes without an item" in warnings
    assert "On 1 item, no chain of comparisons" in warnings


def test_an_items_fit_depends_on_its_own_votes_alone():
    rows = study({"a": 1, "b": 0, "c": 0, "d": -1}, items=6, raters=20)
    alone = analysed([row for row in rows if row.item == "i3"], per_item=True).items
    assert alone == [row for row in analysed(rows, per_item=True).items if row.item == "i3"]
