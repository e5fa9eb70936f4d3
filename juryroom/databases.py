"""Where a database's schema stands, and copying all its rows to another of either kind."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from django.core.management.color import no_style
from django.db import DataError, connections, models, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.executor import MigrationExecutor

from scoring.errors import InputError

ROWS_AT_A_TIME = 2000
SCRATCH = "scratch"


class Schema:
    def __init__(self, alias: str = "default") -> None:
        self.executor = MigrationExecutor(connections[alias])
        self.graph = self.executor.loader.graph
        self.applied = set(self.executor.loader.applied_migrations)

    @property
    def is_behind(self) -> bool:
        return bool(self.executor.migration_plan(self.graph.leaf_nodes()))

    @property
    def is_ahead(self) -> bool:
        """Whether a later version of Juryroom has migrated it."""
        return any(key[0] == "annotation" and key not in self.graph.nodes for key in self.applied)

    def latest_applied(self) -> list[tuple[str, str]]:
        known = self.applied & set(self.graph.nodes)
        return [
            key
            for key in sorted(known)
            if not any(child.key[0] == key[0] and child.key in known for child in self.graph.node_map[key].children)
        ]

    def tables(self) -> list[type[models.Model]]:
        """As its own migrations left them, which may be behind the code's models."""
        apps = self.executor.loader.project_state(self.latest_applied()).apps
        return [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]

    def create(self, latest: list[tuple[str, str]]) -> None:
        """Give an empty database the tables that these migrations lead to, in a tenth of the time of running them."""
        recorder, state = self.executor.recorder, self.executor.loader.project_state(latest)
        recorder.ensure_schema()
        with self.executor.connection.schema_editor() as editor:  # one transaction
            for model in state.apps.get_models():
                if not model._meta.proxy:
                    editor.create_model(model)
            for key in dict.fromkeys(key for last in latest for key in self.graph.forwards_plan(last)):
                recorder.record_applied(*key)


@contextmanager
def sqlite_file(path: Path) -> Iterator[str]:
    """A database alias for a scratch file."""
    options = {"init_command": "PRAGMA synchronous=OFF"}
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(path), "OPTIONS": options}
    connections.settings[SCRATCH] = connections.configure_settings({"default": database})["default"]
    try:
        yield SCRATCH
    finally:
        connections[SCRATCH].close()
        del connections[SCRATCH]
        del connections.settings[SCRATCH]


def copy_rows(source: str, target: str) -> None:
    """Replace the target's rows by the source's, all or none. Both must have had the same migrations."""
    tables, destination = Schema(source).tables(), connections[target]
    names = [table._meta.db_table for table in tables]
    # Both databases check foreign keys only at the commit, so the tables may come in any order.
    with transaction.atomic(using=target), destination.cursor() as cursor:
        for statement in destination.ops.sql_flush(no_style(), names, reset_sequences=True):
            cursor.execute(statement)
        for table in tables:
            _copy_table(table, source, destination)
        for statement in destination.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)


def _copy_table(table: type[models.Model], source: str, destination: BaseDatabaseWrapper) -> None:
    """In plain SQL, since saving models would give every `created_at` today's date."""
    fields, quote = table._meta.local_concrete_fields, destination.ops.quote_name
    columns = ", ".join(quote(str(field.column)) for field in fields)
    insert = f"INSERT INTO {quote(table._meta.db_table)} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
    size = 1 if any(isinstance(field, models.BinaryField) for field in fields) else ROWS_AT_A_TIME
    rows = table._base_manager.using(source).order_by().values_list(*(field.attname for field in fields)).iterator(size)
    with destination.cursor() as cursor:
        while batch := list(islice(rows, size)):
            values = [[_stored(*cell, destination) for cell in zip(fields, row, strict=True)] for row in batch]
            try:
                cursor.executemany(insert, values)
            except DataError as error:
                raise InputError(
                    f"A row of {table._meta.db_table} can't be stored, so nothing was copied: {error}"
                ) from error


def _stored(field: models.Field, value: Any, destination: BaseDatabaseWrapper) -> Any:
    if isinstance(field, models.JSONField) and not field.null:  # its None is JSON's null
        return field.get_db_prep_value(value, destination)
    return field.get_db_prep_save(value, destination)
