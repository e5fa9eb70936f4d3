"""Writes CSV that is safe to open in a spreadsheet, and undoes the precaution on reading."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from numbers import Number

import numpy as np

# A leading apostrophe makes a spreadsheet take the cell as text. Text that already looks guarded gets one
# more, so that removing one always gives the original back.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")
# The csv module would leave leading spaces and other delimiters bare, which our tolerant reader acts on.
_NEEDS_QUOTES = re.compile(r'[",;|\t\r\n]|^[\s\ufeff]')


def csv_lines(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """One string per row, header first. None and NaN are blank, and booleans are true and false."""
    yield _line(header)
    yield from map(_line, rows)


def unguard(cell: str) -> str:
    """The text that `csv_lines` was given."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def cell_text(value: object) -> str:
    if type(value) in (str, int):  # most cells, which this spares the slower checks
        return str(value)
    if value is None or (isinstance(value, float | np.floating) and math.isnan(value)):
        return ""
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    return str(value)


def _line(row: Sequence[object]) -> str:
    return ",".join(map(_cell, row)) + "\n"


def _cell(value: object) -> str:
    text = cell_text(value)
    if _FORMULA.match(text) and not isinstance(value, Number):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
