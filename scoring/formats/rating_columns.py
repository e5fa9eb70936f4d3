"""Finds the fields of a file of ratings, and gives its rows as a column for each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoring.errors import InputError
from scoring.formats import limits, vote_layouts
from scoring.formats.batches import Row, in_batches
from scoring.formats.columns import Column, read_columns
from scoring.formats.labels import key, listed, quoted
from scoring.formats.paths import EACH, Paths, check_fields, mapped, require
from scoring.formats.records import Record, find_table, is_json, read_records
from scoring.formats.side_rows import data_rows
from scoring.formats.slice_column import FIELD, SliceColumn
from scoring.formats.source import Source
from scoring.formats.table import Table
from scoring.formats.table_columns import table_columns

_AS_FOR_VOTES = (
    "criterion seconds simulated study_seed study_looks status role reject rejected rejection_time approved turn"
)
# Each field's column names, in any case. Where a file has several, the earliest here is used.
FIELDS = {
    "item": f"{vote_layouts.FIELDS['item']} task task_id unit unit_id instance_id example_id sample_id dialogue_id "
    "conversation_id seg_id segment_id doc_id id",
    "value": "value rating score label grade judgment judgement annotation",
    "rater": f"{vote_layouts.FIELDS['rater']} coder coder_id reviewer evaluator participant participant_id",
    "system": "system system_id system_name model model_id model_name",
    **{name: vote_layouts.FIELDS[name] for name in [*_AS_FOR_VOTES.split(), "segment", "dataset", "language"]},
    "length": "length",
    "document": "doc document doc_id document_id",
    **{
        name: name
        for name in ("kind", "screen", "count", "category", "severity", "type", "options", "desired", "better")
    },
}
_MAPPABLE = [
    "item",
    "value",
    "criterion",
    "rater",
    "system",
    "seconds",
    "kind",
    "status",
    "category",
    "severity",
    "length",
]
# They show a table's header. Others, such as "rejected" and "model", stand in its cells too.
_NAMES = " ".join(FIELDS[name] for name in ("item", "value", "criterion", "rater", "system", "severity")).split()
_COMPARING = {"rank", "winner", "best"}  # columns of the files that `juryroom rank` reads
WIDE_OPTIONS = {"criterion": "--criteria", "rater": "--raters", "system": "--systems"}


class Wide(NamedTuple):
    """A file that has its values in several columns, each named after a criterion, a rater or a system."""

    field: Literal["criterion", "rater", "system"]
    columns: Sequence[str]


@dataclass
class RatingColumns:
    name: str  # of the file
    columns: dict[str, Column] = field(default_factory=dict)
    present: set[str] = field(default_factory=set)  # the fields that the file has
    unused: list[str] = field(default_factory=list)  # its columns that hold none of them
    warnings: list[str] = field(default_factory=list)
    decimal_comma: bool = False

    def __len__(self) -> int:
        return len(self.columns["item"].codes)

    def keep(self, rows: NDArray[np.intp]) -> None:
        """By their indexes."""
        self.columns = {name: column.only(rows) for name, column in self.columns.items()}


def read_rating_columns(
    source: Source, paths: Paths, wide: Wide | None, split: SliceColumn | None = None
) -> RatingColumns:
    check_fields(paths, _MAPPABLE)
    if wide and (taken := {"value", wide.field}.intersection(paths)):
        raise InputError(
            f"{WIDE_OPTIONS[wide.field]} already says where the {min(taken)} is. Take it out of --columns."
        )
    if wide and len(set(map(key, wide.columns))) < len(wide.columns):
        raise InputError(f"{WIDE_OPTIONS[wide.field]} names a column twice. Name each once.")
    paths = {**paths, **{f"value {place}": column for place, column in enumerate(wide.columns if wide else ())}}
    fields, found = [*{**FIELDS, **paths}, *[FIELD] * bool(split)], RatingColumns(source.name)

    def places_in(header: Sequence[str], where: str) -> dict[str, str]:
        places = _places(header, paths, where, wide) | (split.place_in(header) if split else {})
        found.present.update(places)
        found.unused = _unused(header, places)
        return places

    def columns_of(records: Callable[[], Iterator[Record]]) -> dict[str, Column]:
        return read_columns(source.name, fields, lambda: in_batches(_record_rows(records(), fields, places_in)))

    if is_json(source):
        records = partial(read_records, source, votes=True)
        places = places_in(list((first := next(records())).fields), first.where)
        require(first, paths.values())
        columns = columns_of(records)
    else:
        table = _table(source, paths)
        found.decimal_comma = table.grid.delimiter == ";"  # spreadsheets turn to it where the comma marks decimals
        places, rows = places_in(table.header, source.name), partial(data_rows, table, found.warnings)
        if set(places.values()) <= set(table.header):  # several times as fast
            columns = table_columns(table, fields, places, found.warnings)
        else:

            def row_records() -> Iterator[Record]:
                return (Record(source.name, at, dict(zip(table.header, cells, strict=True))) for at, cells in rows())

            if row := next(row_records(), None):
                require(row, paths.values())
            columns = columns_of(row_records)
    # Messages name a column as the file does.
    found.columns = {name: replace(column, field=places.get(name, name)) for name, column in columns.items()}
    if not len(found):
        raise InputError(f"{source.name} has a header but no ratings. Check that it was saved in full.")
    if split:
        split.check(source.name, found.columns[FIELD])
    if wide:
        _lengthen(found, wide)
    return found


def columns_of_judges(source: Source) -> Wide | None:
    """In a file of models' ratings that has no column of values, every unknown column is a judge's."""
    header = list(next(read_records(source, votes=True)).fields) if is_json(source) else _table(source, {}).header
    if set(map(key, header)) & set(map(key, FIELDS["value"].split())):
        return None
    known = {key(name) for names in FIELDS.values() for name in names.split()}
    names = [column for column in header if column and key(column) not in known]
    return Wide("rater", names) if names else None


def _table(source: Source, paths: Paths) -> Table:
    return find_table(source, [*_NAMES, *paths.values()], votes=True)


def _places(header: Sequence[str], paths: Paths, where: str, wide: Wide | None) -> dict[str, str]:
    """The column, or the path, of each field that is there. A column has one role."""
    by_key: dict[str, list[str]] = {}
    for column in header:
        by_key.setdefault(key(column), []).append(column)

    def take(name: str) -> str:
        column, *twins = by_key.pop(key(name))
        if twins:
            raise InputError(f"{where}: two columns are called {quoted(column)}. Keep one.")
        return column

    def is_column(path: str) -> bool:
        return key(path) in by_key and (path in header or EACH not in path)

    places = {name: take(path) if is_column(path) else path for name, path in paths.items()}
    for name, usual in FIELDS.items():
        candidates = [] if name in places else [each for each in usual.split() if key(each) in by_key]
        if candidates and not (wide and name in ("value", wide.field)):
            if name == "value" and candidates[0] != "value" and len(candidates) > 1:
                raise InputError(
                    f"{where}: the rating could be in any of {listed(candidates)}. Choose one, as in "
                    f"--columns value={candidates[0]}, or take them all with --criteria {','.join(candidates)}."
                )
            places[name] = take(candidates[0])
    _check_needed(places, header, where, wide)
    return places


def _unused(header: Sequence[str], places: Paths) -> list[str]:
    used = {key(part) for path in places.values() for part in (path, path.partition(".")[0])}
    return [column for column in header if column and key(column) not in used]


def _check_needed(places: Paths, header: Sequence[str], where: str, wide: Wide | None) -> None:
    has_values = wide or "value" in places or {"category", "severity"} <= set(places)
    if not has_values and _COMPARING.intersection(map(key, header)):
        raise InputError(
            f"{where}: there is no column 'value', and the file seems to compare systems. Use juryroom rank, or say "
            "which column has the ratings, as --columns value=PATH."
        )
    if "item" not in places:
        raise InputError(
            f"{where}: there is no column 'item', only {listed(header, 20)}. Add one that says what each rating is "
            "about, or say where it is, as --columns item=PATH."
        )
    if not has_values:
        others = _unused(header, places)
        unused = f" The columns not used are {listed(others, 20)}." if others else ""
        raise InputError(
            f"{where}: there is no column 'value'.{unused} Say which has the ratings, as --columns value=PATH. If each "
            "criterion, rater or system has a column of its own, list those, as --criteria NAME,NAME or likewise "
            "with --raters or --systems."
        )


def _record_rows(
    records: Iterator[Record], fields: list[str], places_in: Callable[[Sequence[str], str], Paths]
) -> Iterator[Row]:
    @lru_cache(maxsize=1000)
    def split_places(header: tuple[str, ...]) -> tuple[list[tuple[int, str]], Paths, list[str]]:
        places = places_in(header, record.where)
        if isinstance(record.fields.get(values := places.get("value", "")), list | dict):
            raise record.error(f"{quoted(values)} holds several values. Take each with --columns 'value={values}.*'.")
        flat = [(fields.index(name), column) for name, column in places.items() if column in header]
        nested = {name: path for name, path in places.items() if path not in header}
        return flat, nested, _keyed(nested)

    count = 0
    for record in records:
        flat, nested, keyed = split_places(tuple(record.fields))
        cells = [""] * len(fields)
        for index, column in flat:
            cells[index] = record.as_text(record.fields[column], column)
        if not nested:
            yield record.place, cells
            continue
        for inner in mapped(record, nested, keyed):
            if (count := count + 1) > limits.MAX_VOTES:
                raise limits.too_many(record.name, limits.MAX_VOTES, "ratings")
            own = cells.copy()
            for name, value in inner.fields.items():
                own[fields.index(name)] = record.as_text(value, nested[name])
            yield record.place, own


def _keyed(paths: Paths) -> list[str]:
    """The fields that are named by keys: their paths end in *, and the values lie at them or beneath."""
    of_values = {name: f"{path}." for name, path in paths.items() if name.startswith("value")}
    return [
        name
        for name, path in paths.items()
        if name not in of_values and path.endswith(EACH) and any(p.startswith(f"{path}.") for p in of_values.values())
    ]


def _lengthen(found: RatingColumns, wide: Wide) -> None:
    """A row for each of the columns of values."""
    rows, width = len(found), len(wide.columns)
    if rows * width > limits.MAX_VOTES:
        raise limits.too_many(found.name, limits.MAX_VOTES, "ratings")
    parts = [found.columns.pop(f"value {place}") for place in range(width)]
    found.keep(np.repeat(np.arange(rows), width))
    locate = found.columns["item"].locate
    starts = np.cumsum([0, *(len(part.values) for part in parts)], dtype=np.int32)
    codes = np.column_stack([part.codes + start for part, start in zip(parts, starts, strict=False)]).ravel()
    values = [value for part in parts for value in part.values]
    found.columns["value"] = Column(
        "the value", values, codes, lambda row: f"{locate(row)}, column {quoted(parts[row % width].field)}"
    ).renamed(str)
    place = np.tile(np.arange(width, dtype=np.int32), rows)
    found.columns[wide.field] = Column(wide.field, list(wide.columns), place, locate)
    found.present |= {"value", wide.field}
