"""pyarrow splits a long table. It must give what a row at a time gives, or leave the table to that."""

from contextlib import contextmanager

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from scoring.errors import InputError
from scoring.formats import limits, table_columns
from scoring.formats.records import find_table
from scoring.formats.source import Source
from scoring.formats.votes import read_votes

FIELDS = ["left", "right", "seconds", "rater"]
HEADER = "left,right,note,seconds"
USUAL = ["owl,lark,,3", "lark,été,NA,", "wren,owl ,x,4.5", "null,,y,007"]
ODD = [HEADER, "", ",,,", " , ,,", "owl,lark", "owl,lark,a,1,", "owl,lark,a,1,b", "-,,,(s)", "Total,,,12", "Title"]
ODD += [" owl,lark,,3", "owl, lark,,3", '"owl",lark,,3', 'owl,lark,"a"b,3', "'=owl,lark,,3", "owl,la\rrk,,3", "\t,a,,3"]


@contextmanager
def long_from(size):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(table_columns, "LONG_BYTES", size)
        yield patch


def read(text):
    warnings = []
    try:
        table = find_table(Source("votes.csv", text.encode()), FIELDS)
        places = {field: field for field in FIELDS if field in table.header}
        columns = table_columns.table_columns(table, FIELDS, places or {"left": table.header[0]}, warnings)
    except InputError as error:
        return str(error)
    places = list(map(columns["left"].locate, range(len(columns["left"].codes))))
    return {field: (column.values, column.codes.tolist()) for field, column in columns.items()}, places, warnings


@settings(max_examples=600, derandomize=True, deadline=None)
@given(
    rows=st.lists(st.sampled_from(USUAL), max_size=3),
    odd=st.lists(st.tuples(st.integers(0, 7), st.sampled_from(ODD)), max_size=2),
    delimiter=st.sampled_from(",;\t"),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    is_ended=st.booleans(),
)
@example(rows=USUAL, odd=[(1, "-,,,(s)")], delimiter=",", end="\n", is_ended=True)
@example(rows=USUAL, odd=[(9, "Total,,,12")], delimiter=";", end="\r\n", is_ended=True)
def test_the_length_of_a_table_changes_nothing(rows, odd, delimiter, end, is_ended):
    lines = [HEADER, *rows, *rows]
    for place, line in odd:
        lines.insert(place, line)
    text = end.join(lines).replace(",", delimiter) + end * is_ended
    by_rows = read(text)
    with long_from(0):
        assert read(text) == by_rows


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("title", [[], ["Votes of May"]])
def test_a_plain_table_is_not_read_a_row_at_a_time(save, end, title):
    lines = [*title, "note,left,right,winner", "a,owl,lark,left", "b,lark,owl,tie", "c,lark,owl,left", ""]
    with long_from(0) as patch:
        patch.delattr(table_columns, "coded_rows")
        votes = read_votes(save(end.join(lines)))
        assert (votes.systems, votes.left.tolist()) == (("lark", "owl"), [1, 0, 0])
        assert votes.score.tolist() == [1, 0.5, 1]
        with pytest.raises(InputError, match=f"line {3 + len(title)}: the winner is 'nobody'"):
            read_votes(save(end.join(lines).replace("tie", "nobody")))


def test_the_limits_hold_for_a_plain_table(save):
    header, row = "left,right,winner,note\n", "owl,lark,tie,\n"
    with long_from(0) as patch:
        with pytest.raises(limits.LimitError, match="line 62: a text has more than 1,000,000 characters"):
            read_votes(save(header + row * 60 + "owl,lark,tie," + "x" * (limits.MAX_TEXT + 1) + "\n" + row))
        with pytest.raises(limits.LimitError, match="more than 20,000 different values of left"):
            read_votes(save(header + "".join(f"{number},lark,tie,\n" * 2 for number in range(20_001))))
        patch.setattr(limits, "MAX_VOTES", 900)
        with pytest.raises(limits.LimitError, match="more than 900 rows"):
            read_votes(save((header + row * 901).replace("\n", "\r")))
