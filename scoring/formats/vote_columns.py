"""Finds a vote file's layout, and gives its votes as a column for each field."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoring.errors import InputError
from scoring.formats import limits
from scoring.formats.batches import Row, in_batches
from scoring.formats.columns import Column, read_columns
from scoring.formats.labels import key, listed, quoted
from scoring.formats.paths import Paths, mapped, require
from scoring.formats.records import Record, find_table, is_json, read_records
from scoring.formats.side_rows import data_rows
from scoring.formats.slice_column import FIELD, SliceColumn
from scoring.formats.source import Source
from scoring.formats.table_columns import table_columns
from scoring.formats.vote_layouts import (
    BEST_WORST,
    FIELDS,
    LAYOUTS,
    PLAIN,
    RANKINGS,
    STYLE_FIELDS,
    UNIT_FIELDS,
    Cells,
    Layout,
    Unit,
)
from scoring.formats.vote_styles import NoStyle

# They show a table's header. The layouts' other names, such as "tie" and "baseline", stand in its cells too.
_NEEDED = [layout.names.get(name, "") for layout in LAYOUTS.values() for name in layout.needs]
_NAMES = " ".join([*FIELDS.values(), *_NEEDED]).split()
_MAY_BE_LISTS = ("rater", "left_conversation", "right_conversation")  # a judge may be its model and its prompt

Fields = Mapping[str, str]  # as FIELDS


@dataclass
class VoteColumns:
    columns: dict[str, Column] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    has_sides: bool = True
    decimal_comma: bool = False
    unit: Unit = "vote"
    wanted: Fields = field(default_factory=lambda: FIELDS)
    part: NDArray[np.int32] | None = None  # as in `Votes`

    @property
    def fields(self) -> list[str]:
        return [*self.wanted, *UNIT_FIELDS[self.unit]]

    def only(self, rows: NDArray[np.intp]) -> "VoteColumns":
        columns = {name: column.only(rows) for name, column in self.columns.items()}
        part = None if self.part is None else self.part[rows]
        return replace(self, columns=columns, part=part, warnings=self.warnings.copy())


@dataclass(frozen=True)
class _Places:
    """Where one header keeps the fields of its layout."""

    layout: Layout
    columns: dict[str, str]
    nested: dict[str, str]  # the paths of those that are no column

    @property
    def missing(self) -> list[str]:
        return [name for name in self.layout.needs if name not in self.columns | self.nested]


def read_vote_columns(
    source: Source, paths: Paths, best_worst: bool = False, style: bool = False, split: SliceColumn | None = None
) -> VoteColumns:
    """With `best_worst`, no other layout is tried. `style` adds the responses' texts or counts."""
    found = VoteColumns(wanted=FIELDS | STYLE_FIELDS if style else FIELDS)
    if split:
        found.wanted = {**found.wanted, FIELD: ""}

    def find_places(header: Sequence[str], where: str) -> _Places:
        layout = _best_worst_layout(header, where, paths) if best_worst else _layout(header, where, paths)
        if style and not {"left", "right"} <= set(layout.needs):
            raise NoStyle(
                f"{where}: style can be held equal only in votes on a left and a right response. "
                "Give the columns left, right, winner, left_text and right_text."
            )
        places = _places_in(layout, header, paths, where, found.wanted)
        for name, place in split.place_in(header).items() if split else ():
            (places.columns if place in header else places.nested)[name] = place
        return places

    def columns_of(records: Callable[[], Iterator[Record]]) -> dict[str, Column]:
        return read_columns(source.name, found.fields, lambda: in_batches(_vote_rows(records(), find_places, found)))

    if is_json(source):
        records = partial(read_records, source, votes=True)
        if first := next(records(), None):
            require(first, paths.values())
            found.unit = find_places(tuple(first.fields), first.where).layout.unit
        found.columns = columns_of(records)
        return found
    table = find_table(source, [*_NAMES, *paths.values()], votes=True)
    found.decimal_comma = table.grid.delimiter == ";"  # spreadsheets turn to it where the comma marks decimals
    places, rows = find_places(table.header, source.name), partial(data_rows, table, found.warnings)
    found.unit = places.layout.unit
    if places.layout.votes or places.nested:

        def row_records() -> Iterator[Record]:
            return (Record(source.name, place, dict(zip(table.header, cells, strict=True))) for place, cells in rows())

        for record in islice(row_records(), 1):
            require(record, paths.values())
        columns = columns_of(row_records)
    else:  # several times as fast
        columns = table_columns(table, found.fields, places.columns, found.warnings)
    # Messages name a column as the file does.
    found.columns = {name: replace(column, field=places.columns.get(name, name)) for name, column in columns.items()}
    return found


def holds_votes(source: Source, paths: Paths) -> bool:
    """Whether it is in one of the layouts of votes."""
    if "value" in paths:
        return False
    if is_json(source):
        header = list(first.fields) if (first := next(read_records(source, votes=True), None)) else []
    else:
        header = find_table(source, [*_NAMES, "value", *paths.values()], votes=True).header
    if "winner" in {*paths, *map(key, header)} and "value" not in map(key, header):
        return True  # so that the message is about the columns of votes
    return any(not _places_in(each, header, paths, source.name).missing for each in (*LAYOUTS.values(), BEST_WORST))


def _layout(header: Sequence[str], where: str, paths: Paths) -> Layout:
    """The first layout that the header has all the fields for."""
    if set(paths) & set(UNIT_FIELDS["choice"]):
        return _best_worst_layout(header, where, paths)
    for layout in [RANKINGS] if set(paths) & set(UNIT_FIELDS["rank"]) else LAYOUTS.values():
        if not _places_in(layout, header, paths, where).missing:
            return layout
    if not {"best", "worst"} & set(_places_in(BEST_WORST, header, paths, where).missing):
        return _best_worst_layout(header, where, paths)
    missing = _places_in(PLAIN, header, paths, where).missing
    raise InputError(
        f"{where}: there is no column {' or '.join(map(quoted, missing))}, only {listed(header)}. Votes need a header "
        f"with left, right and winner, or with winner and loser. Or say where each is, as --columns {missing[0]}=PATH. "
        "Rankings need ranking, system and rank."
    )


def _best_worst_layout(header: Sequence[str], where: str, paths: Paths) -> Layout:
    places = _places_in(BEST_WORST, header, paths, where)
    if places.missing:
        raise InputError(
            f"{where}: there is no column {' or '.join(map(quoted, places.missing))}, only {listed(header)}. "
            "For --best-worst, a file needs option1, option2 and so on, best and worst. "
            f"Or say where each is, as --columns {places.missing[0]}=PATH."
        )
    return BEST_WORST


def _places_in(layout: Layout, header: Sequence[str], paths: Paths, where: str, wanted: Fields = FIELDS) -> _Places:
    keys, places = [key(name) for name in header], _Places(layout, {}, {})
    chosen = set(map(key, paths.values()))  # a column has one role
    for name in {**wanted, **layout.names}:
        own = layout.names.get(name, "")
        usual = map(key, [*own.split(), *wanted.get(name, "").split()])
        if name in paths and paths[name] in header:
            places.columns[name] = paths[name]
        elif name in paths:
            places.nested[name] = paths[name]
        elif column := next((each for each in usual if each in keys and each not in chosen), None):
            places.columns[name] = header[keys.index(column)]
            if keys.count(column) > 1:
                raise InputError(f"{where}: two columns are called {quoted(places.columns[name])}. Keep one.")
        elif own and key(own.partition(".")[0]) in set(keys) - chosen:
            places.nested[name] = own
    return places


def _vote_rows(
    records: Iterator[Record], find_places: Callable[[Sequence[str], str], _Places], found: VoteColumns
) -> Iterator[Row]:
    @lru_cache(maxsize=1000)
    def places_of(header: tuple[str, ...]) -> _Places:
        places = find_places(header, record.where)
        if places.layout.unit != found.unit:
            raise record.error(f"this is a {places.layout.unit}, and the first is a {found.unit}. Split the file.")
        found.has_sides &= places.layout.has_sides
        if places.layout.note not in ("", *found.warnings):
            found.warnings.append(places.layout.note)
        return places

    votes, blank = 0, dict.fromkeys(found.fields, "")
    for number, record in enumerate(records):
        places = places_of(tuple(record.fields))
        if places.layout.unit == "rank" and places.layout.votes:  # a whole ranking in one record
            blank["ranking"] = str(number)
        for vote in _votes(record, places):
            if (votes := votes + 1) > limits.MAX_VOTES:
                raise limits.too_many(record.name, limits.MAX_VOTES, "votes")
            yield record.place, list((blank | vote).values())


def _votes(record: Record, places: _Places) -> list[Cells]:
    # Other fields may hold anything, such as Arena's conversations.
    rows = [{name: _text(record, name, record.fields[column], column) for name, column in places.columns.items()}]
    if places.nested:
        inner = (each.fields.items() for each in mapped(record, places.nested))
        rows = [
            rows[0] | {name: _text(record, name, value, places.nested[name]) for name, value in fields}
            for fields in inner
        ]
    if places.layout.votes is None:
        return rows
    needed = dict.fromkeys(places.layout.needs, "")
    try:
        return [row | vote for row in rows for vote in places.layout.votes(needed | row)]
    except InputError as error:
        raise record.error(str(error)) from error


def _text(record: Record, name: str, value: Any, path: str) -> str:
    """A list is kept as a table would hold it."""
    if type(value) is str and value.isprintable():  # most values, which this spares the slower checks
        return value
    return json.dumps(value) if name in _MAY_BE_LISTS and isinstance(value, list) else record.as_text(value, path)
