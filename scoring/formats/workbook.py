"""Reads the sheets of an xlsx workbook as rows of text."""

import datetime
import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from scoring.errors import InputError
from scoring.formats import limits
from scoring.formats.source import Source

# Excel writes control characters as _x000D_. NUL and surrogates stay escaped, as they can't be stored.
_ESCAPED = re.compile(r"_x(00(?:0[1-9A-F]|1[0-9A-F]))_")


def visible_sheets(source: Source) -> list[Any]:
    import openpyxl  # slow to load, and most files aren't workbooks

    with _reporting_damage(source.name), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which don't matter here
        book = openpyxl.load_workbook(io.BytesIO(source.data), read_only=True, data_only=True)
        return [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]


def sheet_rows(sheet: Any, name: str) -> Iterator[tuple[str, list[str]]]:
    with _reporting_damage(name):
        sheet.reset_dimensions()  # some programs state a wrong size, which would cut the sheet short
        for number, row in enumerate(sheet.iter_rows(), 1):
            yield f"row {number}", [_cell_text(cell, name) for cell in row[: limits.MAX_COLUMNS + 1]]


def _cell_text(cell: Any, name: str) -> str:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "e":
        raise InputError(
            f"{name}, cell {cell.coordinate}: it shows the spreadsheet error {value}. "
            "Type its value again, after an apostrophe if it starts with =, + or -."
        )
    if isinstance(value, str):
        return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), value).replace("\r\n", "\n")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, int | float) and float(value).is_integer():
        # The format "000" is how a spreadsheet shows the number 7 as the id 007.
        digits = cell.number_format if set(cell.number_format) == {"0"} else ""
        return str(int(value)).zfill(len(digits))
    return str(value)


@contextmanager
def _reporting_damage(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip, XML and number parsers raise
        raise InputError(f"{name} is a damaged workbook. Open it and save it again, as xlsx or CSV.") from error
