"""Reads passages and questions that come one to a row: flat JSON Lines, or a table."""

import ast
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from scoring.formats import question_fields as fields
from scoring.formats.labels import key, quoted, tidy
from scoring.formats.records import Record
from scoring.formats.source import Source
from scoring.formats.table import read_table
from scoring.qa import CANNOT_ANSWER, Answer, Passage, Question

_COLUMNS = {
    key(name)
    for names in (fields.QUESTION_IDS, fields.QUESTION_TEXTS, fields.PASSAGE_TEXTS, fields.TITLES, fields.ANSWERS)
    for name in names
}
_IDS = set(map(key, fields.QUESTION_IDS))
_WITH_POINT = re.compile(r"[0-9]+\.0")
_STRUCTURE = re.compile(r"""\s*(?:\{\s*['"]|\[\s*(?:['"{]|\]\s*\Z))""")
_NUMPY_ARRAY = re.compile(r"array\((\[.*?\])(?:,\s*dtype=\w+)?\)", re.DOTALL)


def table_records(source: Source, known: Iterable[str] = _COLUMNS) -> Iterator[Record]:
    table = read_table(source, set(known))
    names = [key(name) for name in table.header if name]
    for place, cells in table.rows():
        named = {name: _as_meant(name, cell) for name, cell in zip(table.header, cells, strict=True) if name}
        record = Record(source.name, place, named)
        if len(set(names)) < len(names):
            repeated = next(name for name in table.header if name and names.count(key(name)) > 1)
            raise record.error(f"two columns are called {quoted(repeated)}. Rename or remove one.")
        yield record


def _as_meant(column: str, cell: str) -> str:
    """pandas writes the id 7 as 7.0 once its column has a gap."""
    return cell.removesuffix(".0") if _WITH_POINT.fullmatch(cell) and key(column) in _IDS else cell


def with_answers_parsed(record: Record) -> Record:
    """A table's cell may hold a whole list of answers, as JSON or as pandas writes it."""
    cell = record.get("answers")
    if not isinstance(cell, str) or not _STRUCTURE.match(cell):
        return record
    others = {name: value for name, value in record.fields.items() if key(name) != "answers"}
    return Record(record.name, record.place, others | {"answers": _structure(record, cell)})


def _structure(record: Record, cell: str) -> Any:
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        pass
    try:
        # Through JSON, so that nothing but lists, objects, text and numbers comes out.
        return json.loads(json.dumps(ast.literal_eval(_NUMPY_ARRAY.sub(r"\1", cell))))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError) as error:
        raise record.error('"answers" looks like a list, but can\'t be read. Write it as JSON.') from error


def read_rows(records: Iterable[Record], signs: fields.Signs) -> list[Passage]:
    """Rows with the same passage are gathered, in the order in which each passage first appears."""
    questions: dict[Passage, list[Question]] = {}
    for record in records:
        asks = record.first_of(fields.QUESTION_TEXTS) is not None
        passage = Passage(
            id=tidy(fields.text_under(record, fields.PASSAGE_IDS if asks else (*fields.PASSAGE_IDS, "id"))),
            text=fields.required_text(record, fields.PASSAGE_TEXTS),
            article=tidy(fields.text_under(record, fields.TITLES)),
            section=fields.text_under(record, fields.SECTIONS),
            background=record.text("background", required=False),
        )
        asked = questions.setdefault(passage, [])
        if asks:
            _add(asked, fields.read_question(record, signs))
    return [replace(passage, questions=tuple(asked)) for passage, asked in questions.items()]


def _add(asked: list[Question], question: Question) -> None:
    """A table gives a question's further answers in further rows."""
    for index, earlier in enumerate(asked):
        if question.id and (earlier.id, earlier.text) == (question.id, question.text) and earlier != question:
            answers = tuple(answer for each in (earlier, question) for answer in _said(each))
            asked[index] = replace(earlier, answers=answers, withheld=earlier.withheld and question.withheld)
            return
    asked.append(question)


def _said(question: Question) -> tuple[Answer, ...]:
    return question.answers or (() if question.withheld else (Answer(CANNOT_ANSWER),))
