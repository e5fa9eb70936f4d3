"""Reads a study's export again, as JSON Lines or as a table, to compute the results from it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

from scoring.chats.judged import Label
from scoring.formats.columns import plain_number
from scoring.formats.labels import fold, key, quoted, tidy, yes_or_no
from scoring.formats.question_rows import table_records
from scoring.formats.records import Record, is_json, read_records
from scoring.formats.source import open_source
from scoring.formats.text import is_empty

# A column means the same in every kind's export. Any other holds text.
_NAMES = ("conversation", "item", "system", "rater", "question_id", "passage_id")
_FLAGS = ("simulated", "right", "achieved")
_CHOICES = {
    "label": get_args(Label),
    "role": ("author", "validator", "writer", "annotator", "file", "settlement", "dropped"),
    "outcome": ("won", "lost", "failed", "waiting", "matched", "missed"),
}
_STATUSES = {"status": "done", "conversation_status": "done", "reply_status": "answered"}


def read_export(path: Path, columns: Sequence[str]) -> list[dict[str, Any]]:
    """The rows that count, with only these columns."""
    if is_empty(path):
        return []
    source = open_source(path)
    records = read_records(source) if is_json(source) else table_records(source, map(key, columns))
    rows, turns = [], dict[str, int]()
    for record in records:
        if missing := [name for name in columns if not record.has(name)]:
            raise record.error(f'this is no row of this study\'s export, as it has no "{missing[0]}". Export it again.')
        if any(record.has(name) and fold(record.text(name)) != counts for name, counts in _STATUSES.items()):
            continue
        rows.append(row := {name: _value(record, name) for name in columns})
        if "turn" in row:
            begun = turns.get(row["conversation"], 0)
            if row["turn"] not in range(begun + 1):
                raise record.error(f"turn {begun} is missing before this one. Keep the rows in the export's order.")
            turns[row["conversation"]] = max(begun, row["turn"] + 1)
    return rows


def _value(record: Record, name: str) -> Any:
    text = record.text(name)
    if name in _NAMES:
        return tidy(text)
    if name in _CHOICES:
        return _checked(record, name, fold(text) if fold(text) in _CHOICES[name] else None)
    is_missing = fold(text) in ("", "na", "nan")  # as R and pandas write it
    if name == "answer_start" and is_missing:
        return None
    if name in ("turn", "answer_start"):
        number = plain_number(text)
        return _checked(record, name, int(number) if number is not None and number.is_integer() else None)
    if name in _FLAGS:
        return None if is_missing else _checked(record, name, yes_or_no(text))
    if name == "seconds":
        return None if is_missing else _checked(record, name, plain_number(text))
    return text


def _checked(record: Record, name: str, value: object) -> object:
    if value is None:
        raise record.error(f'"{name}" is {quoted(record.text(name))}, which no export holds there. Export it again.')
    return value
