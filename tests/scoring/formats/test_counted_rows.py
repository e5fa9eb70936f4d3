"""Columns that say which rows of a vote file count, how often, and about which responses."""

import json

import pytest

from scoring.errors import InputError
from scoring.formats import limits
from scoring.formats.votes import read_rater_list, read_votes
from scoring.ranking.analysis import analyse


def test_a_path_may_be_text(save):
    assert len(read_votes(str(save("left,right,winner\nx,y,left\n")))) == 1
    assert read_rater_list(str(save("ann\n"))) == ["ann"]


@pytest.mark.parametrize("name", ["count", "Weight", "n_votes", "Freq"])
def test_a_count_stands_for_so_many_rows(save, name):
    counted = analyse(read_votes(save(f"left,right,winner,{name}\nx,y,left,30\nx,y,right,10.0\nx,z,tie,0\n")))
    spelled = analyse(read_votes(save("left,right,winner\n" + "x,y,left\n" * 30 + "x,y,right\n" * 10)))
    assert (counted.criteria, counted.counts) == (spelled.criteria, spelled.counts)
    assert "40 in all" in counted.warnings[0]


@pytest.mark.parametrize(
    ("name", "cell", "message"),
    [
        ("weight", "0.5", "line 3: weight is '0.5', not a whole number"),
        ("count", "", "line 3: count is not a whole number"),
        ("count", "-2", "line 3: count is '-2'"),
        ("count", limits.MAX_VOTES, "more than 2,000,000 votes by its counts"),
        ("n", "7", "line 3: n is '7', which could be how many votes"),
        ("n_judgments", "3", "line 3: n_judgments is '3', which could be how many votes"),
    ],
)
def test_unclear_counts_are_refused(save, name, cell, message):
    with pytest.raises(InputError, match=message):
        read_votes(save(f"left,right,winner,{name}\nx,y,left,1\nx,y,left,{cell}\n"))


def test_row_numbers_and_words_are_no_counts(save):
    assert len(read_votes(save("left,right,winner,frequency\nx,y,left,rare\nx,y,left,common\n"))) == 2
    assert len(read_votes(save("n,left,right,winner\n1,x,y,left\n2,x,y,left\n3,x,y,left\n"))) == 3


@pytest.mark.parametrize(
    ("name", "kept", "dropped"),
    [
        ("AssignmentStatus", "Submitted", "Rejected"),
        ("Status", "APPROVED", "TIMED-OUT"),
        ("status", "", "returned"),
        ("Reject", "", "Too fast"),
        ("excluded", "NA", "TRUE"),
        ("rejected", "The worse response's text.", "true"),
        ("RejectionTime", "", "2024-03-01 10:00:00 UTC"),
        ("approved", "", "false"),
    ],
)
def test_work_that_was_turned_down_is_left_out_and_mentioned(save, name, kept, dropped):
    header = f"WorkerId,Input.model_a,Input.model_b,Answer.winner,{name}\n"
    votes = read_votes(save(header + f"w2,x,z,,{dropped}\nw1,x,y,A,{kept}\n"))
    assert (votes.systems, votes.raters, votes.score.tolist()) == (("x", "y"), ("w1",), [1])
    assert analyse(votes).warnings[0].startswith("Left out: 1 row marked as rejected")
    with pytest.raises(InputError, match="line 3: the winner is blank"):
        read_votes(save(header + f"w2,x,z,,{dropped}\nw1,x,y,,{kept}\n"))
    with pytest.raises(InputError, match="no vote that counts"):
        read_votes(save(header + f"w2,x,z,A,{dropped}\n"))


def test_the_checks_in_a_full_export_are_not_ranked(save):
    with pytest.raises(InputError, match=r"line 3: role is 'gold'.*Export without --all"):
        read_votes(save("left,right,winner,status,role\na,b,left,done,regular\na,b,left,done,gold\n"))


@pytest.mark.parametrize("name", ["turn", "turn_id", "segment_id", "dataset", "language"])
def test_raters_are_compared_within_a_part_of_an_item(save, name):
    records = [
        {"question_id": item, name: part, "judge": judge, "model_a": "x", "model_b": "y", "winner": winner}
        for item in range(3)
        for part, winner in enumerate(["model_a", "model_b"])
        for judge in "pq"
    ]
    analysis = analyse(read_votes(save(json.dumps(records))))
    agreement = analysis.criteria[0].agreement
    assert (agreement.alpha, agreement.raw, agreement.units, analysis.counts.items) == (1, 1, 6, 3)


def test_aspects_are_criteria(save):
    assert read_votes(save("left,right,winner,aspect\nx,y,left,tone\nx,y,right,facts\n")).criteria == ("facts", "tone")
