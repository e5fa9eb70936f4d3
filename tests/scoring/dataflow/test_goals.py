import pytest
from scipy.stats import binomtest, ttest_rel

from scoring.dataflow.goals import read_goals
from scoring.dataflow.success import GoalChat, analyse_success
from scoring.errors import InputError


def test_goals_come_from_a_table_with_calendars_in_its_cells(tmp_path):
    events = '"[{""subject"": ""Vet"", ""start"": ""2027-03-09 10:00"", ""end"": ""2027-03-09 11:00""}]"'
    (tmp_path / "g.csv").write_text(
        f"Goal;now;initial_calendar\nMove the vet;2027-03-08 08:00;{events}\nAdd a swim;;\n"
    )
    first, second = read_goals(tmp_path / "g.csv")
    assert (first.id, first.text, first.start.now.year) == ("1", "Move the vet", 2027)
    assert ([each.subject for each in first.start.calendar.events], second.start.calendar.events) == (["Vet"], ())


@pytest.mark.parametrize(
    "line, problem",
    [('{"goal": " "}', "blank"), ('{"id": "a", "goal": "b"}', "twice"), ('{"goal": "b", "now": 5}', "time")],
)
def test_a_bad_goal_is_located(tmp_path, line, problem):
    (tmp_path / "g.jsonl").write_text('{"id": "a", "goal": "Add a swim"}\n' + line)
    with pytest.raises(InputError, match=f"g.jsonl, line 2.*{problem}"):
        read_goals(tmp_path / "g.jsonl")


def test_success_and_differences_agree_with_scipy():
    verdicts = {"weak": [goal % 3 == 0 for goal in range(60)], "strong": [goal % 4 != 1 for goal in range(60)]}
    chats = [
        GoalChat(name, str(goal), "r", achieved, [True, achieved])
        for name, own in verdicts.items()
        for goal, achieved in enumerate(own)
    ]
    analysis = analyse_success(chats)
    best, wilson = analysis.systems[0], binomtest(45, 60).proportion_ci(method="wilson")
    assert (best.system, best.success.value, best.right_turns.count, best.turns_to_success) == ("strong", 75, 105, 2)
    assert (best.success.low, best.success.high) == pytest.approx((100 * wilson.low, 100 * wilson.high), abs=0.6)
    expected = ttest_rel(*(list(map(float, verdicts[name])) for name in ("strong", "weak"))).pvalue
    assert analysis.differences[0].p == pytest.approx(expected)
    # Repeating each goal's verdict tells nothing new about other goals.
    assert analyse_success(chats * 5).systems[0].success.low == pytest.approx(best.success.low)
