"""Reads a table with a row per dialogue and a column per system."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from scoring.corpus import Corpus, Dialogue
from scoring.errors import InputError
from scoring.formats import limits
from scoring.formats.label_columns import doubtful_columns, is_notes
from scoring.formats.labels import key, listed, quoted, tidy
from scoring.formats.records import Record
from scoring.formats.source import Source
from scoring.formats.table import Row, Table, read_table
from scoring.formats.turns import split_turns

_ID = ("id", "item", "itemid", "dialogueid", "dialogid", "conversationid", "questionid", "promptid")
_DIALOGUE = ("dialogue", "dialog", "context", "conversation", "history", "utterances", "prompt", "question")
_REFERENCE = ("reference", "referenceresponse", "teacher", "teacherresponse")
# What pandas, R and people call a column of row numbers.
_INDEX = re.compile(r"|unnamed\d+|index|row|no|nr|#|x|\d|column\d")


@dataclass(frozen=True)
class Columns:
    """Says which column is which. None finds a column by its usual names; "" says that there is none."""

    id: str | None = None
    dialogue: str | None = None
    reference: str | None = None
    systems: tuple[str, ...] = ()  # by default, every other column but those of notes


class UnknownColumns(InputError):
    """The columns can't be told. Ask which of `header` is which, and read again with `Columns`."""

    def __init__(self, message: str, header: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.header = list(header)


def find_table(source: Source) -> Table:
    return read_table(source, {*_ID, *_DIALOGUE, *_REFERENCE, "text"})


def column_names(table: Table) -> list[str]:
    return [name for name in table.header if name]


def holds_answers(table: Table) -> bool:
    """BEA's answers, saved as a table."""
    names = [name for name in map(key, table.header) if not _INDEX.fullmatch(name) and not is_notes(name)]
    return sorted(names) == ["id", "text"]


def answer_records(table: Table) -> Iterator[Record]:
    if next(table.rows(), None) is None:
        raise InputError(f"{table.name} has a header but no answers. Check that it was saved in full.")
    return (Record(table.name, place, dict(zip(table.header, cells, strict=True))) for place, cells in table.rows())


def read_responses(table: Table, columns: Columns) -> Corpus:
    chosen = (columns.id, columns.dialogue, columns.reference, *columns.systems)
    taken = [_position(table, name) for name in chosen if name]
    if len(set(taken)) < len(taken):
        raise InputError(f"{table.name}: one column is given two roles. Choose each column once.")
    dialogue = _dialogue_column(table, columns.dialogue, taken)
    identifier = _role_column(table, columns.id, _ID, taken)
    reference = _role_column(table, columns.reference, _REFERENCE, taken)
    rows = list(table.rows())
    if not rows:
        raise InputError(f"{table.name} has a header but no dialogues. Check that it was saved in full.")

    corpus = Corpus("table of responses")
    ids = _ids(table, rows, identifier)
    all_turns = limits.Tally(table.name, limits.MAX_PARTS, "turns")
    for item, (place, cells) in zip(ids, rows, strict=True):
        if not cells[dialogue].strip():
            raise InputError(f"{table.name}, {place}: the dialogue is blank. Fill it in, or remove the row.")
        human = "" if reference is None else cells[reference].strip()
        turns = split_turns(cells[dialogue], table.name, place)
        all_turns.add(len(turns))
        corpus.dialogues.append(Dialogue(item, turns, reference=human or None))

    others = [index for index in range(len(table.header)) if index not in (dialogue, identifier, reference)]
    for index in [_position(table, name) for name in columns.systems] or others:
        texts = {item: text for item, (_, cells) in zip(ids, rows, strict=True) if (text := cells[index].strip())}
        name = table.header[index]
        if not columns.systems and is_notes(name):
            corpus.warnings.append(f"the column {quoted(name)} is taken for notes, not for a system.")
        elif columns.systems or not _is_row_numbers(name, texts):
            _add_system(corpus, table, index, texts)
    if not columns.systems:
        _check_all_are_systems(table, corpus)
    return corpus


def _check_all_are_systems(table: Table, corpus: Corpus) -> None:
    if doubtful := doubtful_columns({name: texts.values() for name, texts in corpus.responses.items()}):
        raise UnknownColumns(
            f"{table.name}: {listed(doubtful)} may hold labels or notes, and not a system's responses. Remove what is "
            "no system, or choose the columns: in a study file, as columns: {systems: [first, second]}.",
            column_names(table),
        )


def _position(table: Table, name: str) -> int:
    exact = [index for index, column in enumerate(table.header) if column == tidy(name)]
    found = exact or [index for index, column in enumerate(table.header) if column and key(column) == key(name)]
    if not found:
        names = listed(column_names(table))
        raise InputError(f"{table.name} has no column {quoted(name)}. Choose one of {names}.")
    if len(found) > 1:
        raise InputError(f"{table.name}: two columns are called {quoted(name)}. Rename one.")
    return found[0]


def _usual_columns(table: Table, usual: Sequence[str], taken: list[int]) -> list[int]:
    keys = [key(name) for name in table.header]
    return [index for name in usual for index, found in enumerate(keys) if found == name and index not in taken]


def _role_column(table: Table, chosen: str | None, usual: Sequence[str], taken: list[int]) -> int | None:
    if chosen is not None:
        return _position(table, chosen) if chosen else None
    found = _usual_columns(table, usual, taken)
    return _position(table, table.header[found[0]]) if found else None


def _dialogue_column(table: Table, chosen: str | None, taken: list[int]) -> int:
    found = [_position(table, chosen)] if chosen else _usual_columns(table, _DIALOGUE, taken)
    if len(found) == 1:
        return found[0]
    candidates = [table.header[index] for index in found] or column_names(table)
    raise UnknownColumns(
        f"{table.name}: it isn't clear which column holds the dialogue: {listed(candidates)}. "
        'Choose the columns, or call exactly one of them "dialogue", "context", "prompt" or "question".',
        column_names(table),
    )


def _ids(table: Table, rows: list[Row], column: int | None) -> list[str]:
    places: dict[str, str] = {}
    for number, (place, cells) in enumerate(rows, 1):
        item = str(number) if column is None else tidy(cells[column])
        if not item:
            raise InputError(f"{table.name}, {place}: the id is blank. Fill it in, or remove the row.")
        if item in places:
            raise InputError(
                f"{table.name}, {place}: the id {quoted(item)} is also on {places[item]}. Give each its own id."
            )
        places[item] = place
    return list(places)


def _is_row_numbers(name: str, texts: dict[str, str]) -> bool:
    return bool(_INDEX.fullmatch(key(name))) and all(text.isdigit() for text in texts.values())


def _add_system(corpus: Corpus, table: Table, index: int, texts: dict[str, str]) -> None:
    system = table.header[index]
    if not system or not texts:
        lack = "responses" if system else "name"
        corpus.warnings.append(f"the column {quoted(system) if system else index + 1} has no {lack} and is left out.")
        return
    if system in corpus.responses:
        raise InputError(f"{table.name}: two columns are called {quoted(system)}. Rename one.")
    corpus.responses[system] = texts
    if missing := [dialogue.id for dialogue in corpus.dialogues if dialogue.id not in texts]:
        corpus.warnings.append(f"{quoted(system)} has no response for {listed(missing)}.")
