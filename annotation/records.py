"""Model instances by a plain SQL condition, for the reason given in annotation.sql."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, TypeVar

from django.db import DEFAULT_DB_ALIAS, IntegrityError, connections, transaction
from django.db.models import Model

Record = TypeVar("Record", bound=Model)


class _Reading(NamedTuple):
    select: str
    names: list[str]
    converters: list[tuple[int, Callable[..., Any], Any]]


def fetch(model: type[Record], condition: str, *parameters: Any, defer: str = "") -> list[Record]:
    """As `objects.raw`, which works out anew for every query how to read each column."""
    connection = connections[DEFAULT_DB_ALIAS]
    reading = _reading(model, defer, connection.vendor)
    with connection.cursor() as cursor:
        cursor.execute(f"{reading.select} WHERE {condition}", parameters)
        rows = [list(row) for row in cursor.fetchall()]
    for row in rows:
        for index, convert, column in reading.converters:
            row[index] = convert(row[index], column, connection)
    return [model.from_db(DEFAULT_DB_ALIAS, reading.names, row) for row in rows]


def fetch_or_create(model: type[Record], unique: dict[str, Any], **rest: Any) -> Record:
    """As `get_or_create`. The keys of `unique` are columns."""
    condition = " AND ".join(f"{column} = %s" for column in unique)
    if found := fetch(model, condition, *unique.values()):
        return found[0]
    try:
        with transaction.atomic():
            return model._default_manager.create(**unique, **rest)
    except IntegrityError:
        if found := fetch(model, condition, *unique.values()):
            return found[0]
        raise


@cache
def _reading(model: type[Model], defer: str, vendor: str) -> _Reading:
    connection, table = connections[DEFAULT_DB_ALIAS], model._meta.db_table
    fields = [field for field in model._meta.concrete_fields if field.name != defer]
    columns = [field.get_col(table) for field in fields]
    return _Reading(
        f"SELECT {', '.join(connection.ops.quote_name(str(field.column)) for field in fields)} FROM {table}",
        [field.attname for field in fields],
        [
            (index, convert, column)
            for index, column in enumerate(columns)
            for convert in connection.ops.get_db_converters(column) + column.get_db_converters(connection)
        ],
    )
