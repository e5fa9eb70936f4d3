import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import spearmanr

from scoring.ranking.analysis import analyse
from scoring.ranking.metric_agreement import Scored, measure_agreement
from scoring.votes import Vote, Votes
from tests.rigs.metric_agreement import coverage
from tests.rigs.rankings import Design
from tests.scoring.ranking.helpers import study

ITEMS = [f"i{item}" for item in range(30)]


def vote(left, right, winner, item="i0", rater="r0", lengths=(10, 10)):
    return Vote(left, right, winner, item, rater=rater, left_length=lengths[0], right_length=lengths[1])


def steady(means, name="metric", **options):
    """A measure on which each system has the same value for every item."""
    return Scored(name, name, {system: dict.fromkeys(ITEMS, mean) for system, mean in means.items()}, **options)


def agreement(rows, *measures, references=()):
    votes = Votes.from_rows(rows)
    [criterion] = measure_agreement(votes, analyse(votes), measures or [steady({})], references).criteria
    return criterion


def only_row(rows, measure):
    [scope] = agreement(rows, measure).scopes
    return scope.measures[0]


def even(abilities, **options):
    return study(abilities, left_length=10, right_length=10, **options)


def wordy(abilities, typical_lengths, effect, items=150, spread=0.6, seed=0):
    """Votes of raters who give `effect` log odds for twice the length."""
    random, rows = np.random.default_rng(seed), []
    for item in range(items):
        lengths = {name: round(typical * 2 ** random.normal(0, spread)) for name, typical in typical_lengths.items()}
        appeal = {name: abilities[name] + effect * np.log2(lengths[name] + 1) for name in abilities}
        for rater in random.choice(40, 9, replace=False):
            left, right = map(str, random.permutation(list(abilities))[:2])
            winner = "left" if appeal[left] - appeal[right] > random.logistic() else "right"
            rows.append(vote(left, right, winner, f"i{item}", f"r{rater}", (lengths[left], lengths[right])))
    return rows


def test_agreement_and_its_ceiling_on_a_case_worked_out_on_paper():
    rows = [
        vote("a", "b", "left", "i0", "r0"),  # a, as the metric says
        vote("b", "a", "right", "i0", "r1"),  # a again, from the other side
        vote("a", "b", "right", "i0", "r2"),
        vote("a", "b", "tie", "i0", "r3"),
        vote("a", "b", "left", "i1", "r0"),  # the metric has a draw, and no other rater saw it
        vote("a", "b", "left", "i2", "r0"),  # b has no score here
        vote("a", "b", "left", "i2", "r1"),
    ]
    values = {"a": {"i0": 0.9, "i1": 0.5, "i2": 0.9}, "b": {"i0": 0.1, "i1": 0.5 + 1e-8}}
    [scope] = agreement(rows, Scored("metric", "Metric", values)).scopes
    [row] = scope.measures
    assert (row.with_votes.value, row.with_votes.votes, scope.ties) == (2.5 / 4, 4, 1)
    assert (row.raters.value, row.raters.votes) == (pytest.approx(1 / 3), 3)
    assert row.correlation.value is None and "3 systems" in row.correlation.reason


def test_a_rater_is_never_compared_with_themselves():
    row = only_row([vote("a", "b", "left")] * 3, steady({"a": 1, "b": 0}))
    assert row.raters.value is None and "No two raters" in row.raters.reason
    assert row.with_votes.value == row.with_votes.high == 1 and row.with_votes.low < 0.5


def test_votes_on_the_reference_dont_count_for_a_metric_that_compares_with_it():
    rows = even({"teacher": 3, "a": 1, "b": 0, "c": -1})
    backwards = steady({"teacher": 1.0, "a": 0.1, "b": 0.2, "c": 0.3}, needs_reference=True)
    free = steady({"teacher": 4, "a": 3, "b": 2, "c": 1}, "free")
    without, everyone = agreement(rows, backwards, free, references=["teacher"]).scopes
    between_others = [row for row in rows if "teacher" not in row[:2]]
    right = np.mean([(row.left < row.right) == (row.winner == "left") for row in between_others])
    assert without.without == ["teacher"]
    assert [row.with_votes.value for row in without.measures] == pytest.approx([1 - right, right])
    assert [row.correlation.value for row in without.measures] == pytest.approx([-1, 1])
    assert [row.correlation.systems for row in without.measures] == [3, 3]
    assert without.measures[0].raters == without.measures[1].raters
    assert [(row.measure, row.with_votes.votes, row.correlation.systems) for row in everyone.measures] == [
        ("free", len(rows), 4)
    ]


def test_where_everyone_meets_only_the_teacher_the_systems_order_can_still_be_compared():
    rows = [row for row in even({"teacher": 0, "a": 2, "b": 0, "c": -2}, raters=20) if "teacher" in row[:2]]
    measure = steady({"a": 3, "b": 2, "c": 1}, needs_reference=True)
    [row] = agreement(rows, measure, references=["teacher"]).scopes[0].measures
    assert row.with_votes.value is None and "Every vote involves teacher" in row.with_votes.reason
    assert row.correlation.value == pytest.approx(1)
    assert row.correlation.p == pytest.approx(2 / 6)  # of six orders, this one and its reverse


def test_the_correlation_is_spearmans_with_ties_and_doesnt_depend_on_the_order_of_votes():
    rows = even({name: ability for ability, name in zip(np.linspace(-1, 1, 10), "abcdefghij", strict=True)})
    means = dict(zip("abcdefghij", [1, 3, 2, 2, 5, 4, 9, 7, 7, 6], strict=True))
    ranked = analyse(Votes.from_rows(rows)).criteria[0].systems
    expected = spearmanr([each.ability for each in ranked], [means[each.system] for each in ranked])
    found = only_row(rows, steady(means)).correlation
    assert found.value == pytest.approx(expected.statistic)
    assert found.low < found.value < found.high and found.p == pytest.approx(expected.pvalue, abs=0.01)
    assert only_row(rows[::-1], steady(means)).correlation == found
    assert "metric ranks all the systems alike" in only_row(rows, steady(dict.fromkeys(means, 0.1))).correlation.reason


def test_at_equal_length_a_system_that_won_by_wordiness_drops_to_its_true_place():
    abilities, lengths = {"sharp": 0.6, "fair": 0.0, "wordy": -0.6}, {"sharp": 60, "fair": 100, "wordy": 400}
    rows = wordy(abilities, lengths, effect=0.8)
    [control] = agreement(rows).length_control
    assert control.low < 0.8 < control.high and control.low > 0.5
    assert (control.systems[0].system, control.systems[0].plain.rank_range) == ("wordy", "1")
    assert {row.system: row.controlled.rank_range for row in control.systems} == {
        "sharp": "1",
        "fair": "2",
        "wordy": "3",
    }
    assert all(row.controlled.low < abilities[row.system] < row.controlled.high for row in control.systems)

    sides = np.array([[(row.left == name) - (row.right == name) for name in ("fair", "wordy")] for row in rows])
    design = np.column_stack([sides, [np.log2((row.left_length + 1) / (row.right_length + 1)) for row in rows]])
    signs = np.array([1 if row.winner == "left" else -1 for row in rows])
    *_, likeliest = minimize(lambda guess: -np.log(expit(signs * (design @ guess))).sum(), np.zeros(3)).x
    assert control.effect == pytest.approx(likeliest, abs=0.02)


@pytest.mark.parametrize("adaptive", [False, True])
def test_where_length_plays_no_part_the_ranking_stays(adaptive):
    votes = Votes.from_rows(wordy({"a": 0.8, "b": 0, "c": -0.8}, dict.fromkeys("abc", 100), effect=0))
    found = measure_agreement(votes, analyse(votes, adaptive=adaptive), [steady({})], adaptive=adaptive)
    [control] = found.criteria[0].length_control
    assert control.low < 0 < control.high
    for row in control.systems:
        assert row.controlled.ability == pytest.approx(row.plain.ability, abs=0.02)
        assert row.controlled.high == pytest.approx(row.plain.high, abs=0.015)


@pytest.mark.parametrize("lengths", [(50, 50, 50), (0, 30, 900)])
def test_length_that_only_tells_the_systems_apart_cant_be_controlled_for(lengths):
    rows = wordy(dict.fromkeys("abc", 0), dict(zip("abc", lengths, strict=True)), effect=0.3, items=20, spread=0)
    [control] = agreement(rows).length_control
    assert control.effect is None and "can't be told from" in control.reason
    assert [row.controlled for row in control.systems] == [None] * 3


def test_the_fit_stays_finite_if_the_longer_always_wins_and_keeps_groups_apart():
    rows = [
        vote(first, second, "left" if item % 2 else "right", f"i{item}", f"r{item}", (90 * (item % 2), 30))
        for item in range(30)
        for first, second in ("ab", "cd")
    ]
    groups = agreement(rows).length_control
    assert [sorted(row.system for row in group.systems) for group in groups] == [["a", "b"], ["c", "d"]]
    assert all(0 < group.low < group.effect < 5 for group in groups)


@pytest.mark.slow
def test_the_intervals_cover_the_truth_of_a_simulation():
    """The full study is in benchmarks/metric_agreement.py."""
    found = coverage(Design(5, 30, 20, 3), studies=100, worlds=2)
    assert len(found) == 5 and min(found.values()) >= 0.89, found
    assert found["Agreement with votes"] < 1 and found["Ability at equal length"] < 0.99
