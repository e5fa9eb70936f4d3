from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from scoring.errors import InputError
from scoring.formats.votes import read_votes
from scoring.ranking.adaptive.course import next_step
from scoring.ranking.adaptive.policy import pair_shares, quick_fit
from scoring.ranking.adaptive.replay import replay
from scoring.ranking.adaptive.stopping import half_width
from scoring.ranking.adaptive.terms import EXPLORATION
from scoring.ranking.analysis import analyse
from scoring.ranking.bradley_terry import fit_abilities
from scoring.votes import Vote, Votes
from tests.rigs.adaptive_studies import Scene, measure
from tests.rigs.paired_scores import paired_scores

NO_TIES = np.array(0.0)


def expected_wins(abilities, votes=200):
    abilities = np.array(abilities)
    return votes * expit(abilities[:, None] - abilities) * (1 - np.eye(len(abilities)))


def shares_by_pair(wins, goal, available=None, equal=None):
    available = ~np.eye(len(wins), dtype=bool) if available is None else available
    shares = pair_shares(quick_fit(wins), NO_TIES, goal, available, equal)
    return dict(zip(map(tuple, np.argwhere(np.triu(available)).tolist()), shares, strict=True))


def record(**counts):
    """Such as ab=(wins, losses), each vote on an item and by a rater of its own."""
    outcomes = [(*pair, winner) for pair, (won, lost) in counts.items() for winner in ["left"] * won + ["right"] * lost]
    return Votes.from_rows(Vote(*vote, item=f"i{n}", rater=f"r{n}") for n, vote in enumerate(outcomes))


def finding(votes, goal="best", margin=0.0, systems=None):
    systems = systems or votes.systems
    return next_step(votes, systems, combinations(systems, 2), goal, margin).check


def test_the_quick_fit_is_the_results_pages():
    wins = np.random.default_rng(0).poisson(expected_wins([2, 1, 0.5, 0, -1], 6)).astype(float)
    assert quick_fit(wins).abilities == pytest.approx(fit_abilities(wins), abs=0.01)


def test_each_goal_favours_its_own_close_pair():
    wins = expected_wins([2, 1.8, 0, 0.02], votes=8)
    assert shares_by_pair(wins, "best")[0, 1] > 0.9
    for_order = shares_by_pair(wins, "order")
    assert for_order[2, 3] > for_order[0, 1] and for_order[2, 3] + for_order[0, 1] > 0.9
    equal = np.zeros((4, 4), dtype=bool)
    equal[2, 3] = equal[3, 2] = True
    assert shares_by_pair(wins, "order", equal=equal)[0, 1] > 0.9


def test_with_many_votes_close_rivals_meet_all_their_opponents_equally_often():
    shares = shares_by_pair(expected_wins([2, 1.8, 0, 0.02], votes=400), "best")
    assert [shares[0, 2], shares[0, 3], shares[1, 2], shares[1, 3]] == pytest.approx([shares[0, 1]] * 4)
    assert shares[2, 3] < 0.01


def test_rivals_that_cannot_meet_share_the_votes_of_their_common_opponent():
    star = np.zeros((4, 4), dtype=bool)
    star[0, 1:] = star[1:, 0] = True
    shares = shares_by_pair(expected_wins([0, 1.5, 1.45, -1]) * star, "best", star)
    assert min(shares[0, 1], shares[0, 2]) > 0.35


def test_votes_spread_out_where_pairs_stray_from_the_abilities():
    wins = expected_wins([1, 0.98, 0, -0.2, -0.4, -0.6], votes=30)
    quirks = np.triu(np.random.default_rng(0).normal(0, 8, wins.shape), 1)
    quirky = np.clip(wins + quirks - quirks.T, 0, 30)
    assert max(shares_by_pair(quirky, "best").values()) < 0.5 < max(shares_by_pair(wins, "best").values())


@given(st.integers(2, 7), st.integers(0, 10**6), st.sampled_from(["best", "order"]), st.sampled_from([0, 1, 30, 10**5]))
def test_every_open_pair_keeps_a_share_whatever_the_votes(size, seed, goal, most):
    random = np.random.default_rng(seed)
    wins = random.integers(most + 1, size=(size, size)) * (random.random((size, size)) < 0.5) * (1 - np.eye(size))
    available = np.triu(random.random((size, size)) < 0.5, 1)
    available[0, 1] = True
    shares = np.array(list(shares_by_pair(wins, goal, available | available.T).values()))
    assert shares.sum() == pytest.approx(1)
    assert shares.min() >= EXPLORATION / len(shares) - 1e-12


def test_the_bounds_hold_at_every_step_where_fixed_intervals_do_not():
    steps = np.arange(1, 3001)
    means = np.abs(np.random.default_rng(0).normal(0, 2, (1000, len(steps))).cumsum(axis=1) / steps)
    assert (means > 1.96 * np.sqrt(4 / steps)).any(axis=1).mean() > 0.4
    assert 0.01 < (means > half_width(4 / steps, np.inf, 0.05)).any(axis=1).mean() <= 0.05


def test_the_rule_tells_a_winner_from_equals_and_from_too_little():
    assert finding(record(ab=(60, 0))).verdict == "goal"
    assert finding(record(ab=(60, 40))).verdict is None  # p = 0.057 even at a single look
    level = record(ab=(500, 500), ac=(80, 20), bc=(80, 20))
    assert (finding(level).verdict, finding(level).settled) == (None, 1)
    assert (finding(level, margin=0.3).verdict, finding(level, margin=0.3).equal) == ("equal", [("a", "b")])
    top = record(ab=(80, 20), ac=(80, 20), bc=(50, 50))
    assert (finding(top).verdict, finding(top, "order").verdict) == ("goal", None)
    assert finding(top, systems=("a", "b", "c", "new")).verdict is None
    assert finding(record(), systems=("a", "b")).explanation == "There are no votes yet."


def test_repeats_on_a_few_items_settle_nothing():
    rows = [Vote("a", "b", "left" if n % 10 < 7 else "right", f"i{n % 10}", rater=f"r{n}") for n in range(2000)]
    assert finding(Votes.from_rows(rows)).verdict is None
    assert finding(Votes.from_rows(row._replace(item=row.rater) for row in rows)).verdict == "goal"


@pytest.mark.slow
def test_among_equals_winners_are_rare_and_intervals_cover():
    outcome = measure(Scene((0, 0, 0), "best", items=40, tasks_per_rater=10, budget=300), studies=100)
    assert outcome.false_claims <= 0.05
    assert outcome.coverage >= 0.93


@pytest.mark.slow
def test_a_small_lead_is_covered_when_the_study_stops_on_a_high():
    outcome = measure(Scene((0.45, 0), "best", items=200, tasks_per_rater=10, budget=400), studies=40)
    assert outcome.stopped_coverage >= 0.92


def test_per_item_results_of_steered_votes_need_coverage():
    shown = {"full": ["ab", "bc", "cd"], "apart": ["ab", "cd"], "partial": ["ab", "bc"]}
    rows = [Vote(*pair, "left", item) for item, pairs in shown.items() for pair in pairs for _ in range(3)]
    rows += [Vote(*pair, "tie", "sparse") for pair in shown["full"]]
    analysis = analyse(Votes.from_rows(rows), per_item=True, adaptive=True)
    assert {row.item for row in analysis.items} == {"full"}
    assert any("need the even design" in warning and "1 of 4" in warning for warning in analysis.warnings)


def test_steered_votes_get_the_same_abilities_with_wider_intervals():
    (steered,), (even,) = (analyse(record(ab=(70, 30)), adaptive=flag).criteria for flag in (True, False))
    one, other = steered.systems[0], even.systems[0]
    assert one.ability == other.ability
    reach = np.subtract([one.low, one.high], one.ability) / np.subtract([other.low, other.high], other.ability)
    assert reach == pytest.approx(np.array([2.734, 2.432]) / 1.960, abs=0.01)
    assert steered.wins[0].p == pytest.approx(even.wins[0].p / 0.3)


def test_with_two_systems_the_replay_needs_what_the_binomial_says():
    # At 60%, the majority is right nine times in ten from about (1.28 * 0.49 / 0.1)² = 39 votes on.
    found = replay(record(ab=(600, 400)), "best", runs=4000)
    assert (found.best, 30 <= found.uniform <= 50, 30 <= found.adaptive <= 50) == ("a", True, True)
    with pytest.raises(InputError, match="no votes on the criterion"):
        replay(record(ab=(6, 4)), "best", 10, criterion="other")


@pytest.mark.parametrize(("goal", "most"), [("best", 0.35), ("order", 0.5)])
def test_steering_saves_most_of_chatbot_arenas_judgments(real_data, goal, most):
    found = replay(read_votes(real_data / "arena" / "human.jsonl.gz"), goal, runs=100)
    assert found.adaptive <= most * found.uniform


@pytest.mark.parametrize(
    ("file", "criterion", "goal"), [("wmt15/rankings.csv", "", "best"), ("summeval/ratings.csv", "coherence", "order")]
)
def test_steering_costs_nothing_where_close_pairs_stray_from_the_fit(real_data, file, criterion, goal):
    found = replay(paired_scores(real_data / file)[criterion], goal, runs=100)
    assert found.adaptive <= 1.05 * found.uniform


def test_steering_keeps_the_right_leader_where_few_pairs_have_met(real_data):
    found = replay(read_votes(real_data / "llmfao" / "crowd-comparisons.csv"), "best", runs=50)
    assert found.adaptive <= 0.7 * found.uniform
