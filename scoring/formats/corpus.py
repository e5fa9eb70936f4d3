"""Reads a study's input file, in whichever format its content shows."""

import re
from itertools import chain
from pathlib import Path

from scoring.corpus import Corpus
from scoring.errors import InputError
from scoring.formats import bea, limits, parlai
from scoring.formats.labels import listed, tidy
from scoring.formats.records import is_json, read_records
from scoring.formats.response_table import (
    Columns,
    UnknownColumns,
    answer_records,
    column_names,
    find_table,
    holds_answers,
    read_responses,
)
from scoring.formats.source import Source, open_source

__all__ = ["Columns", "UnknownColumns", "read_corpus", "system_name", "table_header"]

# Only endings that we know are dropped: "gpt-3.5" has none.
_ENDINGS = re.compile(r"(?<=.)(?:\.(?:gz|zip|jsonl|ndjson|json|txt|csv|tsv|xlsx))+\Z", re.IGNORECASE)


def read_corpus(path: Path, *, name: str | None = None, columns: Columns | None = None) -> Corpus:
    """`name` is the system of an answer file or a self-chat log. `columns` applies to a table."""
    source = open_source(path)
    if is_json(source):
        corpus = _read_json(source, tidy(name or "") or system_name(path))
    elif holds_answers(table := find_table(source)) and columns is None:
        corpus = bea.read_answers(answer_records(table), tidy(name or "") or system_name(path))
    else:
        corpus = read_responses(table, columns or Columns())
    judged = (system for pairing in corpus.pairings for system in pairing.systems)
    limits.check_names(chain((each.id for each in corpus.dialogues), corpus.responses, judged), source.name)
    corpus.warnings = [f"{source.name}: {warning}" for warning in corpus.warnings]
    return corpus


def table_header(path: Path) -> list[str] | None:
    """The names to choose `Columns` from, or None for a JSON file."""
    source = open_source(path)
    return None if is_json(source) else column_names(find_table(source))


def system_name(path: Path) -> str:
    # A file's name can hold bytes that aren't text, which a database would refuse.
    return tidy(_ENDINGS.sub("", path.name).encode(errors="replace").decode()) or "system"


def _read_json(source: Source, system: str) -> Corpus:
    rest = read_records(source)
    first = next(rest)
    records = chain([first], rest)
    if first.has("utterances"):
        return bea.read_dialogues(records)
    if first.has("dialogue_dicts") or first.has("speakers_to_eval"):
        return parlai.read_pairings(records)
    if first.has("dialog"):
        return parlai.read_self_chats(records, system)
    if first.has("text"):
        return bea.read_answers(records, system)
    raise InputError(
        f"{source.name}, {first.place}: no known format has the fields {listed(list(first.fields)) or '{}'}. "
        'Give BEA 2023 dialogues ("id", "utterances") or answers ("id", "text"), ACUTE-Eval pairings '
        '("dialogue_dicts"), ParlAI self-chats ("dialog"), or a table with a column per system.'
    )
