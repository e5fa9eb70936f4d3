"""Finds the table in a CSV, TSV or xlsx file: its delimiter or sheet, and its header under any title."""

import io
import re
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from statistics import median_high
from typing import NamedTuple

from scoring.errors import InputError
from scoring.formats import limits
from scoring.formats.batches import Batch, Row
from scoring.formats.csv_writer import unguard
from scoring.formats.delimited import BadQuotes, split_rows
from scoring.formats.labels import key, listed, tidy
from scoring.formats.source import Source
from scoring.formats.text import as_utf8
from scoring.formats.workbook import UnreadableCell, sheet_batches, visible_sheets
from scoring.phrases import phrase

_DELIMITERS = ",;\t|"
_SAMPLE_ROWS = 50
_SEP_LINE = re.compile(rb'"?sep=([ -~\t])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_NUMBERED_COLUMNS = ("id", "item", "index", "number", "turn", "row", "rank")
_ROW_NUMBER = re.compile(r"\s*+\d*+\s*+")
_LONE_RETURN = re.compile(rb"\r(?!\n)")


@dataclass(frozen=True)
class Grid:
    """One way to see a file as cells: a sheet of a workbook, or the text split at one delimiter."""

    name: str
    read: Callable[[], Iterator[Batch]]
    most_rows: int
    most_cells: int
    delimiter: str = ""
    sheet: str = ""
    data: bytes = field(default=b"", repr=False)  # the text that is split

    @property
    def ends_mid_line(self) -> bool:
        return bool(self.data) and not self.data.endswith((b"\n", b"\r"))

    def rows(self) -> Iterator[Row]:
        return chain.from_iterable(self.batches())

    def batches(self, width: int = 0) -> Iterator[Batch]:
        """The rows that aren't empty, from the top. Each counts as `width` cells, which the caller keeps."""
        empty = limits.Tally(self.name, limits.MAX_EMPTY_ROWS, phrase("empty rows"))
        all_cells = limits.Tally(self.name, limits.MAX_VOTE_CELLS, phrase("cells, with the empty ones"))
        rows = -1  # the header is free
        for batch in filter(None, self.read()):
            if max(batch.widths) > limits.MAX_COLUMNS:
                place = next(place for place, cells in batch if len(cells) > limits.MAX_COLUMNS)
                raise limits.too_many(
                    f"{self.name}, {place},", limits.MAX_COLUMNS, phrase("columns"), phrase("Remove some.")
                )
            all_cells.add(batch.size)
            if min(batch.widths) < 2 or not all(map(str.strip, batch.column(0))):  # or else no row is empty
                filled = [index for index, cells in enumerate(batch.cells) if not _is_empty(cells)]
                empty.add(len(batch) - len(filled))
                batch = batch.only(filled)
            rows += len(batch)
            if rows > self.most_rows:
                raise limits.too_many(self.name, self.most_rows, phrase("rows"))
            if rows * width > self.most_cells:
                raise limits.too_many(self.name, self.most_cells, phrase("cells"))
            if batch.may_be_guarded:
                batch = replace(batch, cells=[_unguarded(cells) for cells in batch.cells])
            yield batch

    def sample(self) -> list[list[str]]:
        rows: list[list[str]] = []
        # A wrong delimiter trips over quotes. With the right one, or sheet, the full reading reports the fault.
        with suppress(BadQuotes, UnreadableCell):
            for _, cells in islice(self.rows(), _SAMPLE_ROWS):
                rows.append(cells)
        return rows


@dataclass(frozen=True)
class Table:
    grid: Grid
    header: list[str]  # a column without a name, such as an index, has ""
    title_rows: int

    @property
    def name(self) -> str:
        return self.grid.name

    def rows(self) -> Iterator[Row]:
        return chain.from_iterable(self.batches())

    def batches(self) -> Iterator[Batch]:
        """The rows under the header, each exactly as wide as it. Cells keep their spaces."""
        width, title_rows, header, short_row = len(self.header), self.title_rows, None, None
        for batch in self.grid.batches(width):
            if title_rows:
                batch, title_rows = batch.only(range(title_rows, len(batch))), max(title_rows - len(batch), 0)
            if not batch:
                continue
            header = header or batch.cells[0]
            short_row = batch.place(len(batch) - 1) if len(batch.cells[-1]) < width else None
            if header in batch.cells:  # at the top, and again in files that were joined end to end
                batch = batch.only([index for index, cells in enumerate(batch.cells) if cells != header])
            if batch.widths != {width}:
                batch = replace(batch, cells=[self._fitted(place, cells) for place, cells in batch])
            yield batch
        if short_row and self.grid.ends_mid_line:
            problem = phrase("the file ends in the middle of a row. Copy it again.")
            raise InputError(f"{self.name}, {short_row}: {problem}")

    def _fitted(self, place: str, cells: list[str]) -> list[str]:
        width = len(self.header)
        if _width(cells) > width:
            quoting = phrase(
                "Name every column, and put double quotes around a cell that holds %(value)s.",
                value=repr(self.grid.delimiter),
            )
            problem = phrase(
                "the row has %(count)s cells, but the header has %(most)s. %(remedy)s",
                count=_width(cells),
                most=width,
                remedy=phrase("Name every column.") if self.grid.sheet else quoting,
            )
            raise InputError(f"{self.name}, {place}: {problem}")
        return cells[:width] + [""] * (width - len(cells))


class _Fit(NamedTuple):
    """How well a grid reads as a table. Fits compare field by field."""

    known_names: int
    regular_rows: int
    width: int


def read_table(source: Source, known: Collection[str], *, votes: bool = False) -> Table:
    """`known` holds the keys of the column names that the caller expects; they help to find the header."""
    ways = grids(source, votes=votes)
    found = [reading for grid in ways if (reading := _find_header(grid, known))]
    if not found:
        for grid in ways:
            next(grid.rows(), None)  # reports bad quotes on the first line
        raise InputError(
            phrase("%(name)s has no cell with anything in it. Check that it was saved in full.", name=source.name)
        )
    fit, table = max(found, key=lambda reading: reading[0])
    rivals = [other.grid.sheet for other_fit, other in found if other_fit.known_names == fit.known_names]
    if source.is_workbook and fit.known_names and len(rivals) > 1:
        raise InputError(
            phrase(
                "%(name)s has several sheets that look like the data: %(values)s. Join them, or hide or delete all "
                "but one.",
                name=source.name,
                values=listed(rivals),
            )
        )
    lines = table.grid.data.count(b"\n")
    if lines > table.grid.most_rows or lines * len(table.header) > table.grid.most_cells:
        # The refusal comes sooner if nothing is made of the rows.
        deque(table.grid.batches(len(table.header)), maxlen=0)
    return table


def grids(source: Source, *, votes: bool = False) -> list[Grid]:
    name = source.name
    most = (limits.MAX_VOTES, limits.MAX_VOTE_CELLS) if votes else (limits.MAX_ROWS, limits.MAX_VALUES)
    if source.is_workbook:
        sheets = visible_sheets(source)
        return [Grid(name, partial(sheet_batches, sheet, name), *most, sheet=sheet.title) for sheet in sheets]
    data, delimiters = as_utf8(source), _DELIMITERS
    if declared := _SEP_LINE.match(data):
        # Its line end stays, so that line numbers match the editor's.
        data, delimiters = data[declared.end() :], declared[1].decode().replace('"', ",")
    by_line = data.endswith((b"\n", b"\r")) and _has_a_row_on_each_line(data)
    return [
        Grid(name, partial(split_rows, data, each, name, by_line and each == "\t"), *most, each, data=data)
        for each in delimiters
    ]


def _is_empty(cells: list[str]) -> bool:
    """Seen as one column, an empty row is the other delimiters."""
    text = "".join(cells)
    return not text.strip() or (len(cells) == 1 and not text.strip(f"{_DELIMITERS} "))


def _unguarded(cells: list[str]) -> list[str]:
    return list(map(unguard, cells)) if "'" in "".join(cells) else cells


def _has_a_row_on_each_line(data: bytes) -> bool:
    """Many files with tabs, such as WMT's, quote nothing. A text's own quotes must not join their rows."""
    if b'"' not in data or _LONE_RETURN.search(data):
        return False
    tabs = (line.count(b"\t") for line in io.BytesIO(data) if not line.isspace())
    return (first := next(tabs)) > 1 and all(count == first for count in tabs)


def _find_header(grid: Grid, known: Collection[str]) -> tuple[_Fit, Table] | None:
    sample = grid.sample()
    if not sample:
        return None
    matches = [len({key(cell) for cell in cells if len(cell) < 50}.intersection(known)) for cells in sample]
    # A title is narrower than the table. One known word under a wide row may just be data.
    usual = median_high(map(_width, sample))
    wide = [index for index, cells in enumerate(sample) if _width(cells) >= usual and _filled(cells) > 1]
    first_wide = wide[0] if wide else 0
    named = [
        index
        for index, count in enumerate(matches)
        if count > 1
        or (count and (index <= first_wide if _filled(sample[index]) > 1 else _heads_one_column(sample[index:])))
    ]
    index = max(named, key=matches.__getitem__, default=first_wide)
    header = [tidy(cell) for cell in sample[index]]
    if grid.sheet:
        # A sheet's rows stop at their last cell, so a column without a name shows only further down.
        width = max(map(_width, sample[index:]))
        header = (header + [""] * width)[:width]
    elif _has_row_names(sample[index], sample[index + 1 :]):
        if key(header[0]).endswith(_NUMBERED_COLUMNS):
            raise InputError(
                phrase(
                    "%(name)s: each row has one cell more than the header, and starts with its number. That may be "
                    "%(value)s, or an index before it. Name every column.",
                    name=grid.name,
                    value=repr(header[0][:40]),
                )
            )
        header = ["", *header]
    regular = sum(len(cells) == len(header) for cells in sample[index:]) if _filled(header) > 1 else 0
    return _Fit(matches[index] if index in named else 0, regular, len(header)), Table(grid, header, title_rows=index)


def _heads_one_column(rows: list[list[str]]) -> bool:
    """Whether the first row's only cell has nothing beside its column but row numbers."""
    column = _width(rows[0]) - 1
    return all(_width(cells) == column + 1 and all(map(_ROW_NUMBER.fullmatch, cells[:column])) for cells in rows)


def _has_row_names(header: list[str], rows: list[list[str]]) -> bool:
    """R's write.table numbers the rows, and gives that column no place in the header."""
    numbered = (len(cells) == len(header) + 1 and cells[0] == str(number) for number, cells in enumerate(rows, 1))
    return len(rows) > 1 and all(numbered) and any(cells[-1] for cells in rows)


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _width(cells: list[str]) -> int:
    """Without the empty cells at the end."""
    return next((width for width in range(len(cells), 0, -1) if cells[width - 1].strip()), 0)
