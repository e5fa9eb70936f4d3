import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from scoring.metrics.statistics import PERCENT, holm, mean_measure, paired_test, paired_tests, t_critical, t_tails


def measure(values, clusters=None, bounds=None):
    return mean_measure({str(item): float(value) for item, value in enumerate(values)}, clusters or {}, bounds)


@given(st.floats(0.001, 30), st.floats(1, 50_000))
def test_students_t_agrees_with_scipy(t, freedom):
    assert t_tails(t, freedom) == pytest.approx(2 * stats.t.sf(t, freedom), rel=1e-6, abs=0)
    assert t_critical(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-6)


def test_independent_items_give_the_textbook_interval_and_test():
    first, second = np.random.default_rng(0).normal(size=(2, 30))
    ours, theirs = paired_test(measure(first), measure(second), {}), stats.ttest_rel(first, second)
    assert (ours.p, ours.low, ours.high) == pytest.approx((theirs.pvalue, *theirs.confidence_interval()))
    alone = measure(first)
    assert (alone.low, alone.high) == pytest.approx(tuple(stats.ttest_1samp(first, 0).confidence_interval()))


def test_copies_within_a_cluster_add_no_certainty():
    values = np.random.default_rng(1).normal(size=12)
    once, copied = measure(values), measure(np.repeat(values, 5), {str(item): str(item // 5) for item in range(60)})
    assert (copied.low, copied.high) == pytest.approx((once.low, once.high))


@pytest.mark.slow
def test_intervals_cover_the_truth_when_passages_differ():
    random, covered = np.random.default_rng(2), 0
    for _ in range(300):
        passage = np.repeat(np.arange(25), random.integers(1, 12, 25))
        right = random.random(len(passage)) < random.beta(3, 1, 25)[passage]
        found = measure(100 * right, {str(item): f"p{each}" for item, each in enumerate(passage)}, PERCENT)
        covered += found.low <= 75 <= found.high
    assert 0.92 <= covered / 300 <= 0.985


@given(st.lists(st.sampled_from([0, 0, 40, 100]), min_size=2, max_size=30))
def test_a_bounded_interval_holds_the_mean_and_has_a_width(values):
    found = measure(values, bounds=PERCENT)
    assert 0 <= found.low <= found.value <= found.high <= 100 and found.low < found.high


def test_one_cluster_gives_no_interval_and_equal_systems_no_difference():
    together = dict.fromkeys("012", "passage")
    assert measure([1, 2, 3], together).low is None
    assert paired_test(measure([1, 2, 3]), measure([0, 0, 0]), together).p is None
    assert paired_test(measure([1, 2, 3]), measure([1, 2, 3]), {}).p == 1
    assert paired_test(measure([1, 2, 3]), measure([0, 1, 2]), {}).p == 0.25  # the sign test


def test_holm_adjusts_across_all_pairs():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])
    values = np.random.default_rng(3).normal([[0], [0.1], [2]], size=(3, 20))
    tests = paired_tests(dict(zip("abc", map(measure, values), strict=True)), {})
    clearest = min(tests.values(), key=lambda test: test.p)
    assert list(tests) == [("a", "b"), ("a", "c"), ("b", "c")] and clearest.p_holm == pytest.approx(3 * clearest.p)
