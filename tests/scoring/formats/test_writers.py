import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.formats.csv_writer import csv_lines
from scoring.formats.records import json_lines, read_records
from scoring.formats.source import open_source
from scoring.formats.table import read_table
from scoring.formats.votes import read_votes
from scoring.votes import Vote, Votes

TEXT = st.text(st.characters(codec="utf-8", min_codepoint=32)) | st.text("'=-@\",; \t\r\n\u2028a")
NAMES = st.sampled_from(["=1+1", "-x", "'@y", "NA", "007", 'a "b", c', "é;"])
NUMBERS = st.floats(0, 1e6) | st.just(math.nan)
VOTES = st.builds(
    Vote,
    left=NAMES,
    right=NAMES,
    winner=st.sampled_from(["left", "right", "tie"]),
    item=NAMES | st.just(""),
    criterion=NAMES,
    rater=NAMES | st.just(""),
    seconds=NUMBERS,
    left_length=st.integers(0, 10**6),
    right_length=st.just(math.nan),
    simulated=st.booleans(),
).filter(lambda vote: vote.left != vote.right)


def test_csv_cells():
    row = ["=1+1", " @x", "-2", -2, np.float64(-0.5), None, math.nan, True, np.False_, 'a "b"', "'tis"]
    assert list(csv_lines(["+h"], [row])) == [
        "'+h\n",
        '\'=1+1,\' @x,\'-2,-2,-0.5,,,true,false,"a ""b""",\'tis\n',
    ]


def test_json_lines_are_plain_json():
    [line] = json_lines(["a", "b", "c"], [["é\u2028", math.nan, np.int32(3)]])
    assert len(line.splitlines()) == 1
    assert json.loads(line) == {"a": "é\u2028", "b": None, "c": 3}


@given(st.lists(st.tuples(TEXT, TEXT), min_size=1))
def test_text_reads_back_unchanged(save, texts):
    header, rows = ["id", "a", "b"], [[str(number), *pair] for number, pair in enumerate(texts)]
    table = read_table(open_source(save("".join(csv_lines(header, rows)))), header)
    assert [cells for _, cells in table.rows()] == rows
    records = read_records(open_source(save("".join(json_lines(header, rows)))))
    assert [list(record.fields.values()) for record in records] == rows


@pytest.mark.parametrize("write", [csv_lines, json_lines])
@given(rows=st.lists(VOTES, min_size=1))
def test_votes_read_back_unchanged(save, write, rows):
    votes = read_votes(save("".join(write(Vote._fields, rows))))
    np.testing.assert_equal(vars(votes), vars(Votes.from_rows(rows)))
