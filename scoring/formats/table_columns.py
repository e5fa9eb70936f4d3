"""Gives a table's columns. A long one with nothing to tidy is split by pyarrow, which makes no string for each cell."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from itertools import islice

import numpy as np

from scoring.formats import limits
from scoring.formats.columns import Coded, Column, as_columns, coded_rows, most_distinct
from scoring.formats.side_rows import data_batches, is_total, is_units
from scoring.formats.table import Table

LONG_BYTES = 3_000_000  # a shorter table is read before pyarrow has loaded
_BLOCK = limits.MAX_TEXT // 2  # pyarrow refuses a row that is longer than two of these


def table_columns(
    table: Table, fields: Sequence[str], places: Mapping[str, str], warnings: list[str]
) -> dict[str, Column]:
    """`places` names the column of each field that the table has."""
    indexes = {field: table.header.index(places[field]) for field in fields if field in places}
    read = partial(data_batches, table, warnings)
    coded = _plain_columns(table, indexes) or coded_rows(table.name, read(), indexes)
    return as_columns(table.name, fields, coded, read)


def _plain_columns(table: Table, indexes: Mapping[str, int]) -> dict[str, Coded] | None:
    """None if anything is amiss, which reading by rows then mends or explains."""
    if not _has_plain_lines(table) or not (columns := _split(table, set(indexes.values()))):
        return None
    if any(len(columns[index].values) > most_distinct(field) for field, index in indexes.items()):
        return None
    return {field: columns[index] for field, index in indexes.items()} if _is_tidy(table, columns) else None


def _has_plain_lines(table: Table) -> bool:
    """Many, with several cells each, and with no quote or guarded formula."""
    data = table.grid.data
    return len(data) >= LONG_BYTES and len(table.header) > 1 and b'"' not in data and b"'" not in data


def _split(table: Table, wanted: Collection[int]) -> dict[int, Coded]:
    """Nothing if a row is very long or not as wide as the header, or if there are too many."""
    import pyarrow.csv

    names, pool = list(map(str, range(len(table.header)))), pyarrow.system_memory_pool()
    types = {names[index]: pyarrow.dictionary(pyarrow.int32(), pyarrow.string()) for index in wanted}
    grid, above = table.grid, table.title_rows + 1
    try:
        blocks = pyarrow.csv.open_csv(
            pyarrow.BufferReader(grid.data),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=_BLOCK, skip_rows=above, column_names=names),
            pyarrow.csv.ParseOptions(delimiter=grid.delimiter, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=types, include_columns=list(types)),
            memory_pool=pool,  # the default one reserves a gigabyte
        )
        first = next(blocks, None)
        if not first or any(len(column.dictionary) == len(first) for column in first.columns):
            return {}  # the gain is in values that repeat
        found = pyarrow.Table.from_batches([first, *blocks])
    except pyarrow.ArrowInvalid:
        return {}
    if found.num_rows > min(grid.most_rows, grid.most_cells // len(names) - 1):
        return {}
    whole = (column.chunk(0) for column in found.unify_dictionaries(pool).combine_chunks(pool).columns)
    coded = (Coded(each.dictionary.to_pylist(), np.from_dlpack(each.indices).astype(np.int32)) for each in whole)
    return dict(zip(wanted, coded, strict=True))


def _is_tidy(table: Table, columns: Mapping[int, Coded]) -> bool:
    """Whether `data_batches` would give each of those rows as it stands."""
    grid, values = table.grid, [column.values for column in columns.values()]
    if any(value.startswith(" ") for each in values for value in each):
        return False
    header, *top = (cells for _, cells in islice(grid.rows(), table.title_rows, table.title_rows + 3))
    if not any(set(header).isdisjoint(each) and all(map(str.strip, each)) for each in values):
        return False  # the header may come again, or a row be empty
    last = grid.data[-limits.MAX_TEXT :].splitlines()[-1].decode().split(grid.delimiter)
    return not is_units(*top) and not is_total(last, usual=top[0])
