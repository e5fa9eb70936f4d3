"""Leaves out the rows that people add around a table's data: units under the header, and a total at the end."""

import re
from collections.abc import Iterator
from itertools import chain

from scoring.errors import InputError
from scoring.formats.batches import Batch, Row
from scoring.formats.labels import fold, key
from scoring.formats.table import Table

_TOTALS = ("total", "totals", "grandtotal", "sum")
_UNIT = re.compile(r"[(\[]\D{1,20}[)\]]|[-–%#↑↓]|m?s|sec(ond)?s?|min(ute)?s?|char(acter)?s|words|tokens|points|pts")
_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,' ]*%?")


def data_rows(table: Table, warnings: list[str] | None) -> Iterator[Row]:
    return chain.from_iterable(data_batches(table, warnings))


def data_batches(table: Table, warnings: list[str] | None) -> Iterator[Batch]:
    """Each row that is left out adds to `warnings`, once however often the table is read. With None it is refused."""

    def leave_out(row: Row, content: str) -> None:
        if warnings is None:
            raise InputError(f"{table.name}, {row[0]}: the row holds {content}. Remove it.")
        if (warning := f"{table.name}, {row[0]}: the row holds {content}, so it is left out.") not in warnings:
            warnings.append(warning)

    batches, top = filter(None, table.batches()), list[Row]()
    while len(top) < 2 and (following := next(batches, None)):
        top += following
    if len(top) > 1 and is_units(top[0][1], below=top[1][1]):
        leave_out(top.pop(0), "units")
    batch = Batch.of(top)
    for following in batches:
        yield batch
        batch = following
    if batch and is_total(batch.cells[-1], usual=top[0][1]):
        leave_out([*batch][-1], "totals")
        batch = batch.only(range(len(batch) - 1))
    yield batch


def is_units(cells: list[str], below: list[str]) -> bool:
    """Only units, at least one of them over a number, and a gap where the data has something."""
    pairs = [(fold(cell), under.strip()) for cell, under in zip(cells, below, strict=True)]
    return (
        all(_UNIT.fullmatch(cell) for cell, _ in pairs if cell)
        and any(_NUMBER.fullmatch(under) for cell, under in pairs if cell)
        and any(under for cell, under in pairs if not cell)
    )


def is_total(cells: list[str], usual: list[str]) -> bool:
    """A word such as Total and numbers, with a gap where the data has something."""
    words = [key(cell) for cell in cells if cell.strip() and not _NUMBER.fullmatch(cell.strip())]
    has_gap = any(other.strip() and not cell.strip() for cell, other in zip(cells, usual, strict=True))
    return len(words) == 1 and words[0] in _TOTALS and has_gap
