import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.errors import InputError
from scoring.ranking.analysis import MOST_SYSTEMS, analyse
from scoring.ranking.results import Analysis
from scoring.votes import Vote, Votes
from tests.scoring.ranking.helpers import analysed, record, study

THREE = {"a": 1, "b": 0, "c": -1}
any_vote = st.builds(
    lambda pair, **fields: Vote(*pair[:2], **fields),
    st.permutations("abcde"),
    winner=st.sampled_from(["left", "right", "tie"]),
    item=st.sampled_from(["", "i", "j", "k"]),
    criterion=st.sampled_from(["x", "y"]),
    rater=st.sampled_from(["", "r", "s", "t"]),
)
any_votes = st.lists(any_vote, min_size=1, max_size=25)


@pytest.mark.filterwarnings("error")
@given(any_votes)
@pytest.mark.slow
def test_any_votes_give_coherent_results(rows):
    analysis = analysed(rows, per_item=any(row.item for row in rows), resamples=50)
    assert Analysis.model_validate_json(analysis.model_dump_json()) == analysis
    for result in analysis.criteria:
        assert sum(system.votes for system in result.systems) == 2 * result.votes
        assert sum(system.ability for system in result.systems) == pytest.approx(0, abs=1e-8)
        for system in result.systems:
            assert system.low < system.ability < system.high
            assert 1 <= system.rank_best <= system.rank <= system.rank_worst
        assert all(0 < cell.p <= cell.p_holm <= 1 for cell in result.wins)
    assert all(1 <= row.rank <= row.out_of and row.low < row.ability < row.high for row in analysis.items)


@given(any_votes, st.randoms())
@pytest.mark.slow
def test_the_order_of_the_rows_changes_nothing(rows, random):
    options = {"per_item": any(row.item for row in rows), "resamples": 50}
    assert analysed(random.sample(rows, len(rows)), **options) == analysed(rows, **options)


@given(any_votes)
@pytest.mark.slow
def test_mirroring_the_screen_changes_only_the_position_bias(rows):
    other = {"left": "right", "right": "left", "tie": "tie"}
    mirrored = [row._replace(left=row.right, right=row.left, winner=other[row.winner]) for row in rows]
    for ours, theirs in zip(analysed(rows).criteria, analysed(mirrored).criteria, strict=True):
        assert [s.ability for s in ours.systems] == pytest.approx([s.ability for s in theirs.systems])
        assert [cell.p for cell in ours.wins] == pytest.approx([cell.p for cell in theirs.wins])
        assert (ours.position_bias.log_odds or 0) == pytest.approx(-(theirs.position_bias.log_odds or 0), abs=1e-6)


def test_the_seed_moves_intervals_a_little_and_abilities_not_at_all():
    first, second = (analysed(study(THREE), seed=seed) for seed in (1, 2))
    assert "|seed:1|" in first.signature
    for ours, theirs in zip(first.criteria[0].systems, second.criteria[0].systems, strict=True):
        assert ours.ability == theirs.ability
        assert 0 < abs(ours.low - theirs.low) < 0.05


def test_excluding_a_rater_is_like_deleting_their_rows():
    rows = study(THREE)
    excluded = analyse(Votes.from_rows(rows).without_raters(["r0"]), per_item=True)
    assert excluded == analysed([row for row in rows if row.rater != "r0"], per_item=True)
    assert dict(excluded.counts) == {"votes": 270, "systems": 3, "items": 30, "raters": 9}
    assert [check.rater for check in excluded.raters] == [f"r{n}" for n in range(1, 10)]


def test_a_sound_study_has_no_warnings():
    analysis = analysed(study(THREE, raters=30), per_item=True)
    assert analysis.warnings == []
    assert [(s.system, s.thin) for s in analysis.criteria[0].systems] == [
        ("a", False),
        ("b", False),
        ("c", False),
    ]


def test_unconnected_groups_are_named_and_ranked_apart():
    analysis = analysed(record("a", "b", 30, 10) + record("x", "y", 10, 30) + record("y", "z", 10, 30))
    places = [(system.system, system.group, system.rank) for system in analysis.criteria[0].systems]
    assert places == [("z", 1, 1), ("y", 1, 2), ("x", 1, 3), ("a", 2, 1), ("b", 2, 2)]
    assert "group 1: z, y, x; group 2: a, b" in analysis.warnings[0]


@pytest.mark.parametrize(
    ("extra", "reason"),
    [
        (record("new", "a", 2, 1), "fewer than 20 votes"),
        (record("new", "a", 30), "never lost"),
        (record("new", "a", 0, 30), "never won"),
        (record("new", "a", 20, 20, item="i0"), "fewer than 5 items"),
        (record("new", "a", 20, 20, rater="r0"), "fewer than 5 raters"),
        (
            record("new", "a", 20) + record("new", "next", 9, 9),
            "linked to other systems only by one-sided votes",
        ),
    ],
)
def test_thin_data_is_named(extra, reason):
    analysis = analysed(study(THREE) + extra)
    reasons = {system.system: system.thin_reason for system in analysis.criteria[0].systems}
    assert (reasons["new"], reasons["a"]) == (reason, None)
    assert f"Thin data ({reason}): new." in analysis.warnings


def test_systems_without_votes_are_named_for_each_criterion():
    rows = record("a", "b", 1, criterion="x") + record("a", "c", 1, criterion="y")
    analysis = analysed(rows, expected_systems=["a", "ghost"], criteria_order=["y", "unused"])
    assert [(c.criterion, c.unranked) for c in analysis.criteria] == [
        ("y", ["b", "ghost"]),
        ("x", ["c", "ghost"]),
    ]
    assert "y: Not ranked, for lack of votes: b, ghost." in analysis.warnings


def test_a_vote_of_a_system_against_itself_is_left_out():
    analysis = analysed(record("a", "b", 3) + record("a", "a", 1))
    assert analysis.counts.votes == 3
    assert "Left out: 1 vote between a system and itself." in analysis.warnings


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([], {}, "no votes"),
        (record("a", "b", 1), {"per_item": True}, "item column"),
        (record("a", "b", 1), {"seed": -1}, "seed"),
        (record("a", "b", 1), {"resamples": 1}, "resamples"),
        ([Vote("a", str(n), "left") for n in range(MOST_SYSTEMS)], {}, "not their responses"),
    ],
)
def test_what_cannot_be_ranked_is_refused(rows, options, message):
    with pytest.raises(InputError, match=message):
        analysed(rows, **options)


def test_progress_rises_to_one_in_at_most_a_hundred_calls():
    shares = []
    analysed(study({"a": 0, "b": 0}, items=300, raters=1), per_item=True, progress=shares.append)
    assert shares == sorted(set(shares))
    assert (len(shares), shares[-1]) == (100, 1)


def test_results_load_without_the_numerical_libraries():
    code = "import sys, scoring.ranking.results; print({'scipy', 'choix', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
