import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.errors import InputError
from scoring.formats.votes import read_votes
from scoring.ranking.planning.pilot import read_pilot
from scoring.ranking.planning.planner import make_plan
from scoring.ranking.planning.terms import Wishes
from scoring.votes import Vote, Votes
from tests.rigs.planned_power import PILOTED, SCENES, compare, from_small_pilots

INDEPENDENT = {"ties": 0, "item_correlation": 0, "rater_correlation": 0}


def judgments(**wishes):
    return make_plan(Wishes(**{"systems": 3, "items": 150} | wishes)).needed.judgments


def test_independent_votes_need_the_textbook_number():
    # The exact sign test of 60% against a half, at 5% and a power of 80%, takes from 199 to about 210 votes.
    assert 195 <= judgments(systems=2, items=1000, tasks_per_rater=1, difference=np.log(1.5), **INDEPENDENT) <= 215


@pytest.mark.slow
def test_sharing_and_more_systems_cost_judgments():
    assert judgments(**INDEPENDENT) < judgments(ties=0, rater_correlation=0) < judgments(ties=0)
    assert judgments(test="ranking") < judgments() < judgments(systems=4)
    assert judgments(design="against-teacher") < judgments()


def test_the_cost_follows_from_raters_time_pay_and_fee():
    plan = make_plan(
        Wishes(systems=2, items=1000, tasks_per_rater=20, seconds=45, extra_minutes=5, hourly_pay=12, fee=25)
    )
    size = plan.needed
    assert (size.raters, size.tasks_per_rater) == (-(-size.judgments // 20), 20)
    assert (size.minutes, size.reward, size.cost) == (20, 4, size.raters * 5)
    assert (plan.whole_rounds.judgments, plan.whole_rounds.ratings_per_task) == (1000, 1)


def test_too_few_items_cannot_be_made_up_for_by_raters():
    plan = make_plan(Wishes(systems=3, items=10))
    assert (plan.needed, plan.most_power < 0.2) == (None, True)
    assert f"Use {plan.items_needed} items" in plan.headline
    assert make_plan(Wishes(systems=3, items=plan.items_needed)).needed.ratings_per_task == 1


@settings(max_examples=15)
@given(
    st.builds(
        Wishes,
        systems=st.integers(2, 2000),
        items=st.integers(1, 10**7),
        difference=st.floats(0.01, 3),
        power=st.floats(0.5, 0.99),
        tasks_per_rater=st.integers(1, 10**5),
        ties=st.floats(0, 0.09),
        item_correlation=st.floats(0, 0.9),
        rater_correlation=st.floats(0, 0.9),
        test=st.sampled_from(["pair", "ranking"]),
        repeat_items=st.booleans(),
    )
)
@pytest.mark.slow
def test_any_plan_reaches_its_power_with_enough_raters(wishes):
    if size := make_plan(wishes).needed:
        assert size.power >= wishes.power
        assert size.raters * min(size.tasks_per_rater, wishes.tasks_per_rater) >= size.judgments


@pytest.mark.parametrize("test", ["pair", "ranking"])
@pytest.mark.slow
def test_planned_power_is_the_simulated_one(test):
    size, found = compare(SCENES["3 systems, 49 items"], test, studies=400)
    assert abs(size.power - found) <= 0.05


def test_a_pilot_gives_the_correlation_that_it_was_made_with():
    # Each item favours one side, which then wins 3 times in 4: two votes agree with a correlation of 0.25.
    random = np.random.default_rng(0)
    rows = [
        Vote("a", "b", "left" if random.random() < (0.25, 0.75)[item % 2] else "right", f"i{item}", rater=f"r{rater}")
        for item in range(400)
        for rater in range(12)
    ]
    values = read_pilot(Votes.from_rows(rows)).values
    assert (values["item_correlation"], values["rater_correlation"]) == pytest.approx((0.25, 0), abs=0.03)
    plan = make_plan(Wishes(items=500, difference=0.3), Votes.from_rows(rows))
    assert (plan.assumptions.items, plan.assumptions.difference) == (500, 0.3)
    assert plan.from_pilot == ["item_correlation", "rater_correlation", "systems", "ties"]


def test_a_pilot_without_items_or_raters_says_what_it_cannot_tell():
    votes = Votes.from_rows(Vote("a", "b", winner, simulated=True) for winner in ["left", "left", "right"] * 9)
    with pytest.raises(InputError, match="number of items, which the pilot doesn't name"):
        make_plan(Wishes(difference=0.4), votes)
    plan = make_plan(Wishes(items=100, difference=0.4), votes)
    assert plan.simulated
    assert sum("their correlation is a typical one" in warning for warning in plan.warnings) == 2


def test_the_teacher_tests_gaps_were_within_its_reach(real_data):
    plan = make_plan(Wishes(difference=0.75), read_votes(real_data / "teacher-test" / "votes.csv"), "help")
    assert (plan.assumptions.systems, plan.assumptions.items) == (3, 49)
    assert plan.needed.judgments < 5076 / 3


def test_a_pilots_own_gap_is_never_planned_for():
    votes = Votes.from_rows(Vote("a", "b", winner) for winner in ["left", "left", "right"] * 9)
    with pytest.raises(InputError, match="smallest difference worth finding"):
        make_plan(Wishes(items=50), votes)


@pytest.mark.slow
def test_plans_from_small_pilots_keep_their_power():
    assert from_small_pilots(PILOTED["3 systems, 200 items"], pilots=20, studies=15).power >= 0.75
