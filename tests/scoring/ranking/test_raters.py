import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.formats.votes import read_rater_list, read_votes
from scoring.ranking.raters import check_raters
from scoring.votes import Vote, Votes
from tests.rigs.rater_flags import SCENARIOS, flag_rates

pytestmark = pytest.mark.filterwarnings("error")


def record(rater, pick, *, tasks=30, seconds=30, criteria=("overall",)):
    """`pick` gets the better response's side and the longer one's, which vary independently."""
    for task in range(tasks):
        better, longer = ("left", "right")[task % 2], ("left", "right")[task // 2 % 2]
        systems = ("good", "poor") if better == "left" else ("poor", "good")
        lengths = (200, 100) if longer == "left" else (100, 200)
        for criterion in criteria:
            yield Vote(*systems, pick(better, longer), str(task), criterion, rater, seconds, *lengths)


def careful(better, longer):
    return better


def among_careful_raters(votes, **options):
    crowd = [vote for name in "abcdef" for vote in record(name, careful, **options)]
    *others, check = check_raters(Votes.from_rows([*crowd, *votes]))
    assert not any(other.flags for other in others)
    return check


def test_figures():
    criteria = ("help", "speak", "understand")
    check = among_careful_raters(record("z", careful, tasks=20, seconds=25, criteria=criteria), criteria=criteria)
    assert (check.votes, check.tasks, check.median_seconds) == (60, 20, 25)
    assert (check.left_share, check.longer_share, check.agreement, check.flags) == (0.5, 0.5, 1, [])


@pytest.mark.parametrize(
    ("pick", "seconds", "flag", "reason"),
    [
        (lambda *_: "left", 30, "side-bias", "left response in 30 of 30 choices (100%)"),
        (lambda *_: "right", 30, "side-bias", "right response in 30 of 30 choices (100%)"),
        (careful, 4, "speeding", "4.0 seconds per task, where the typical rater took 30.0"),
        (lambda _, longer: longer, 30, "length-bias", "longer response in 30 of 30 choices"),
        (lambda better, _: "left" if better == "right" else "right", 30, "low-agreement", "0 of 30 choices"),
        (lambda *_: "tie", 30, "cant-tell", "30 of 30 questions"),
    ],
)
def test_flags(pick, seconds, flag, reason):
    check = among_careful_raters(record("z", pick, seconds=seconds))
    assert reason in dict(zip(check.flags, check.reasons, strict=True))[flag]


def test_criteria_are_not_independent_evidence():
    votes = record("z", lambda *_: "left", tasks=4, criteria="abcdefgh")
    assert among_careful_raters(votes, criteria="abcdefgh").flags == []


def test_a_side_or_a_length_that_everyone_prefers_is_no_bias():
    votes = [
        Vote("good", "poor", "left", str(item), rater=rater, left_length=200, right_length=100)
        for item in range(30)
        for rater in "abcdef"
    ]
    assert not any(check.flags for check in check_raters(Votes.from_rows(votes)))


def test_a_lone_rater_has_no_agreement():
    [check] = check_raters(Votes.from_rows(record("z", lambda *_: "left")))
    assert (check.agreement, check.flags) == (None, ["side-bias"])


def test_votes_without_items_are_a_task_each():
    [check] = check_raters(Votes.from_rows([Vote("x", "y", "left", rater="z")] * 7))
    assert check.tasks == 7


def test_only_raters_with_votes_are_checked():
    assert check_raters(Votes.from_rows([])) == check_raters(Votes.from_rows([Vote("x", "y", "tie")])) == []
    votes = Votes.from_rows(Vote("x", "y", "left", rater=rater) for rater in ("a", "b", ""))
    assert [check.rater for check in check_raters(votes.without_raters(["a"]))] == ["b"]


@given(st.lists(st.tuples(st.sampled_from(["left", "right", "tie"]), *[st.sampled_from(["", "a", "b"])] * 2)))
def test_any_votes_give_finite_figures(rows):
    votes = Votes.from_rows(Vote("x", "y", winner, item, rater=rater) for winner, item, rater in rows)
    assert sum(check.votes for check in check_raters(votes)) == sum(bool(rater) for *_, rater in rows)


@pytest.mark.parametrize("name", ["one criterion", "three criteria", "one criterion, no times", "little overlap"])
def test_simulated_crowds(name):
    rates = flag_rates(SCENARIOS[name], range(1000, 1020))
    assert rates["honest"] <= 0.05
    assert rates["always-left"] >= 0.9
    if SCENARIOS[name].timed:
        assert rates["speeder"] >= 0.9


def test_the_teacher_tests_outliers_are_flagged(real_data):
    checks = check_raters(read_votes(real_data / "teacher-test/votes.csv"))
    flagged = {check.rater for check in checks if check.flags}
    assert flagged >= set(read_rater_list(real_data / "teacher-test/excluded-raters.txt")[:3])
    assert len(flagged) <= len(checks) / 8
