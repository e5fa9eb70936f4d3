"""Reads a table of scores, with a row for each system and a column for each measure."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from scoring.errors import InputError
from scoring.formats import limits
from scoring.formats.labels import fold, key, listed, quoted, tidy, yes_or_no
from scoring.formats.records import Record, is_json, read_records
from scoring.formats.source import Source, open_source
from scoring.formats.table import read_table
from scoring.leaderboard import BEA_DECIDING, BEA_TIE_BREAK, Cell, Column, Row

MAX_SYSTEMS = 10_000
MAX_MEASURES = 200
_SYSTEM_NAMES = ("system", "system_name", "model", "team", "team_name", "user", "name", "submission")
_BEA_COLUMNS = {key(name): name for name in (*BEA_DECIDING, *BEA_TIE_BREAK, "final_best")}
_OTHER_SPELLINGS = {"bertscoreprecision": "bertscorep", "bertscorerecall": "bertscorer", "final": "finalavg"}
_SUMMARIES = ("total", "totals", "grandtotal", "sum", "average", "avg", "mean")
_MISSING = ("", "-", "–", "—", "na", "n/a", "#n/a", "nan", "none", "null", "missing")
_NUMBER = re.compile(r"[+-]?(\d++[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.ASCII)
# Also (0.5), 0.5- and 50%: a column of those holds scores, so it is refused and not passed over.
_DRESSED_NUMBER = re.compile(rf"\({_NUMBER.pattern}\)|{_NUMBER.pattern}(-| ?%)?", re.ASCII)
# What an index or one of our own exports holds beside the scores.
_NO_SCORE = re.compile(r"|#|unnamed\d+|index|id|position|rank|averagerank|tiebreak|entries|competes|provisional")
_ABOUT_A_SCORE = re.compile(r"(.+)(rank|low|high|signature)")


@dataclass(frozen=True)
class ScoreTable:
    name: str
    columns: list[Column]
    rows: list[Row]
    warnings: list[str]


def read_score_table(path: Path, *, several_rows: bool, needed: Collection[str] = ()) -> ScoreTable:
    """A column with no number in it is passed over, unless it is `needed`. A blank cell is a missing score."""
    source = open_source(path)
    records = list(islice(read_records(source) if is_json(source) else _table_records(source), MAX_SYSTEMS + 1))
    if len(records) > MAX_SYSTEMS:
        raise limits.too_many(source.name, MAX_SYSTEMS, "rows of scores")
    if not records:
        raise InputError(f"{source.name} has no rows of scores. Add a row for each system.")
    if (system := records[0].first_of(_SYSTEM_NAMES)) is None:
        raise InputError(
            f'{source.name} has no column "system", only {listed(list(records[0].fields))}. Name the column of '
            "systems so, in the first row."
        )
    fields = _score_fields(records, {score_key(name) for name in needed})
    rows, places = [], dict[str, str]()
    for record in records:
        name = record.label(system)
        if name in places and not several_rows:
            raise record.error(f"the system {quoted(name)} is also on {places[name]}. Give each row its own name.")
        places[name] = record.place
        values = {column: _score(record, field) for column, field in fields.items()}
        cells = {column: Cell(value) for column, value in values.items() if value is not None}
        rows.append(Row(name, cells, not record.has("competes") or yes_or_no(record.text("competes")) is not False))
    warnings = []
    while len(rows) > 1 and _sums_up(rows[-1], rows[:-1]):
        warnings.append(f"{source.name}: the row {quoted(rows.pop().system)} sums up the others, so it is left out.")
    return ScoreTable(source.name, [Column(column, column) for column in fields], rows, warnings)


def score_key(name: str) -> str:
    """The same for every way to write one column's name."""
    plain = key(name).removeprefix("dialogrpt")
    return _BEA_COLUMNS.get(_OTHER_SPELLINGS.get(plain, plain), key(name))


def _table_records(source: Source) -> Iterator[Record]:
    table = read_table(source, {*map(key, _SYSTEM_NAMES), *_BEA_COLUMNS, "f1", "em", "exactmatch", "score"})
    if twice := [name for name, count in Counter(map(score_key, table.header)).items() if name and count > 1]:
        raise InputError(f"{source.name} has the column {quoted(twice[0])} twice. Keep one.")
    for place, cells in table.rows():
        yield Record(source.name, place, dict(zip(table.header, cells, strict=True)))


def _score_fields(records: list[Record], needed: set[str]) -> dict[str, str]:
    """Each column's name on the board, with its name in the file."""
    names = list(dict.fromkeys(field for record in records for field in record.fields))
    if len(names) > MAX_MEASURES:
        raise limits.too_many(records[0].name, MAX_MEASURES, "columns", "Remove some.")
    keys, fields = set(map(key, names)), {}
    for name in names:
        about = _ABOUT_A_SCORE.fullmatch(key(name))
        if score_key(name) in _BEA_COLUMNS.values():
            fields[score_key(name)] = name
        elif score_key(name) in needed or not (
            key(name) in map(key, _SYSTEM_NAMES)
            or _NO_SCORE.fullmatch(key(name))
            or (about and about[1] in keys)
            or not any(_DRESSED_NUMBER.fullmatch(_plain(record.get(name))) for record in records)
        ):
            fields[tidy(records[0].as_text(name, "name"))] = name
    return fields


def _sums_up(last: Row, others: list[Row]) -> bool:
    """A system may be called Average too, so the numbers have to agree with the name."""

    def agrees(column: str, cell: Cell) -> bool:
        values = [
            row.cells[column].value for row in others if column in row.cells and key(row.system) not in _SUMMARIES
        ]
        both = (sum(values), sum(values) / len(values)) if values else ()
        return any(math.isclose(cell.value, each, rel_tol=0.01, abs_tol=0.005) for each in both)

    return key(last.system) in _SUMMARIES and all(agrees(column, cell) for column, cell in last.cells.items())


def _plain(value: object) -> str:
    return "" if value is None else fold(str(value)).replace("−", "-")


def _score(record: Record, field: str) -> float | None:
    text = _plain(record.get(field))
    if text in _MISSING:
        return None
    if _NUMBER.fullmatch(text) and math.isfinite(value := float(text.replace(",", "."))):
        return value
    raise record.error(
        f"{quoted(text)} in the column {quoted(field)} is not a score. Give a plain number, or leave the cell blank "
        "if the score is missing."
    )
