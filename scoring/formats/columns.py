"""Holds a long table as its distinct values and a code per row, so that each value is checked once."""

import math
import re
import struct
from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoring.errors import InputError
from scoring.formats import limits
from scoring.formats.batches import Batch
from scoring.formats.labels import fold, quoted, tidy
from scoring.votes import Coder, new_coder

NO_NUMBER = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "\\n"}
_GROUP_SPACES = re.compile(r"(?<=\d)[ '’\xa0\u202f](?=\d{3})")
_GROUPED = {mark: re.compile(rf"[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+") for mark in ".,"}
_NUMBER = re.compile(r"\+?(?:\d++\.?\d*|\.\d+)(?:[eE][+-]?\d+)?")
_MOST_DISTINCT = {"rater": limits.MAX_ROWS, "criterion": 1000, "heading": 1000} | dict.fromkeys(
    ("left", "right", "system", "winner", "loser"), limits.MAX_SYSTEMS
)
_CHECK_IT = "Check that it is the right column, or split the file."


@dataclass(frozen=True)
class Column:
    field: str
    values: list[str]
    codes: NDArray[np.int32]
    locate: Callable[[int], str]  # from a row's index to words such as "votes.csv, line 7"

    def cell(self, row: int) -> str:
        return self.values[self.codes[row]]

    def rows_where(self, holds: Callable[[str], bool]) -> NDArray[np.bool_]:
        return self.by_row(np.array([holds(value) for value in self.values], dtype=bool))

    def by_row(self, by_value: NDArray[Any]) -> NDArray[Any]:
        """A file lacks most fields, and filling an array is quicker than looking its entries up."""
        return by_value.repeat(len(self.codes)) if len(by_value) == 1 else by_value.take(self.codes)

    def only(self, rows: NDArray[np.intp]) -> "Column":
        """These rows, and only their values. Errors still name the places in the file."""
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        values = [self.values[code] for code in used]
        return Column(self.field, values, codes.astype(np.int32), lambda row: self.locate(int(rows[row])))

    def renamed(self, rename: Callable[[str], str]) -> "Column":
        """Values that come out the same are merged."""
        coder = new_coder()
        codes = np.array([coder[rename(value)] for value in self.values], dtype=np.int32)[self.codes]
        return Column(self.field, list(coder), codes, self.locate)

    def in_usual_spellings(self) -> list[str]:
        return usual_spellings([tidy(value) for value in self.values], self.codes)

    def error(self, value: str, problem: str) -> InputError:
        """An error at the first row that has the value."""
        return self.error_at(int(np.argmax(self.codes == self.values.index(value))), problem)

    def error_at(self, row: int, problem: str) -> InputError:
        shown = f"{quoted(self.cell(row))}, " if self.cell(row).strip() else ""
        return InputError(f"{self.locate(row)}: {self.field} is {shown}{problem}")

    def numbers(self, *, whole: bool = False, decimal_comma: bool = False) -> NDArray[np.float64]:
        """Zero or more, or NaN where blank. `decimal_comma` settles "1,234" when no other cell does."""
        texts = [_GROUP_SPACES.sub("", fold(value)) for value in self.values]
        marks = {_decimal_mark(text) for text in texts} - {""}
        numbers = np.full(len(texts), math.nan)
        for index, text in enumerate(texts):
            if text in NO_NUMBER:
                continue
            mark = _decimal_mark(text) or self._settle(index, text, marks, whole, decimal_comma)
            numbers[index] = number = _parse(text, mark)
            if not math.isfinite(number):
                raise self.error(self.values[index], "not a number of zero or more. Correct it, or leave it blank.")
        return self.by_row(numbers)

    def _settle(self, index: int, text: str, marks: set[str], whole: bool, decimal_comma: bool) -> str:
        """The decimal mark for a number such as 1,234 or 1.234, which doesn't show its own."""
        if whole:
            return "." if "," in text else ","
        if len(marks) == 1:
            return next(iter(marks))
        if "," not in text:
            return "."
        if decimal_comma:
            return ","
        raise self.error(
            self.values[index],
            "where the comma could mark decimals or thousands. Write it with a decimal point and no comma.",
        )


class Coded(NamedTuple):
    values: list[str]  # in the order that they first come in
    codes: NDArray[np.int32]


def read_columns(name: str, fields: Sequence[str], read: Callable[[], Iterable[Batch]]) -> dict[str, Column]:
    """`read` gives the rows, with a cell for each field."""
    indexes = {field: index for index, field in enumerate(fields)}
    return as_columns(name, fields, coded_rows(name, read(), indexes), read)


def as_columns(
    name: str, fields: Sequence[str], coded: Mapping[str, Coded], read: Callable[[], Iterable[Batch]]
) -> dict[str, Column]:
    """The fields that aren't `coded` are blank. `read` gives the rows again, to find an error's place."""

    def locate(row: int) -> str:
        batches = iter(read())
        while row >= len(batch := next(batches)):
            row -= len(batch)
        return f"{name}, {batch.place(row)}"

    blank = np.zeros(max(len(each.codes) for each in coded.values()), dtype=np.int32)
    return {field: Column(field, *coded.get(field, Coded([""], blank)), locate) for field in fields}


def coded_rows(name: str, batches: Iterable[Batch], indexes: Mapping[str, int]) -> dict[str, Coded]:
    """`indexes` says which cell of a row holds each field."""
    present = {field: (index, new_coder(), array("i")) for field, index in indexes.items()}
    # Taking a column at a time keeps the loop over cells out of Python.
    for batch in filter(None, batches):
        for field, (index, coder, codes) in present.items():
            codes.frombytes(_coded(batch.column(index), coder))
            if len(coder) > most_distinct(field):
                raise limits.too_many(name, most_distinct(field), f"different values of {field}", _CHECK_IT)
    return {field: Coded(list(coder), np.asarray(codes, np.int32)) for field, (_, coder, codes) in present.items()}


def most_distinct(field: str) -> int:
    return _MOST_DISTINCT.get(field, limits.MAX_VALUES)


def _coded(cells: Sequence[str], coder: Coder) -> bytes:
    """Packing a column in one call is twice as fast as adding its codes to an array."""
    if not any(cells):  # as are most fields of a record
        return struct.pack("i", coder[""]) * len(cells)
    return struct.pack(f"{len(cells)}i", *map(coder.__getitem__, cells))


def combined(columns: Sequence[Column]) -> NDArray[np.intp]:
    """A code for each row's combination of values, from 0 without gaps."""
    codes = np.zeros(len(columns[0].codes), dtype=np.intp)
    for column in columns:
        codes = np.unique(codes * len(column.values) + column.codes, return_inverse=True)[1]
    return codes


def is_missing(text: str) -> bool:
    """Blank, or what R, pandas and databases write for that."""
    return fold(text) in NO_NUMBER


def plain_number(text: str) -> float | None:
    """Zero or more, from a column that never groups thousands, so that a comma can only mark decimals."""
    text = text.strip().replace(",", ".")
    return float(text) if _NUMBER.fullmatch(text) and float(text) < 1e15 else None


def _decimal_mark(text: str) -> str:
    """The mark that the number itself shows, or ""."""
    point, comma = text.rfind("."), text.rfind(",")
    if point == comma:
        return ""
    last, other = (".", ",") if point > comma else (",", ".")
    if _GROUPED[last].fullmatch(text):
        return other if text.count(last) > 1 else ""
    return last


def _parse(text: str, mark: str) -> float:
    whole, _, fraction = text.partition(mark)
    group_mark = "," if mark == "." else "."
    if group_mark in whole:
        if not _GROUPED[group_mark].fullmatch(whole):
            return math.nan
        whole = whole.replace(group_mark, "")
    plain = f"{whole}.{fraction}" if fraction else whole
    return float(plain) if _NUMBER.fullmatch(plain) else math.nan


def usual_spellings(names: list[str], codes: NDArray[np.int32]) -> list[str]:
    """Each name as most rows spell it."""
    counts: dict[str, int] = {}
    for name, count in zip(names, np.bincount(codes, minlength=len(names)).tolist(), strict=True):
        counts[name] = counts.get(name, 0) + count
    usual = {fold(name): name for name in sorted(counts, key=lambda name: (counts[name], name))}
    return [usual[fold(name)] for name in names]
