"""Reads JSON records from JSON Lines or an array, on one line each or indented, and writes JSON Lines."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from scoring.errors import InputError
from scoring.formats import limits
from scoring.formats.labels import key, quoted, tidy
from scoring.formats.source import Source
from scoring.formats.text import as_utf8, decode

# Comment lines may come first. A table's title may start with a bracket too: "[Draft] Votes".
_JSON_START = re.compile(rb'(?:\s++|(?://|#)[^\r\n]*+)*+(?:\{|\[\s*(?:[\[\]{"]|\Z|[\d.]+\s*(?:,|\]\s*\Z)))')
_GAP = re.compile(r"(?:[\s,\ufeff]++|(?://|#).*+)*+")
_STRING_OR_TRAILING_COMMA = re.compile(r'("(?:[^"\\\n]++|\\.)*+"?)|,(?=\s*+[\]}])')
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
# JSON allows these inside a string, but many programs split lines at them.
_LINE_BREAKS_AND_SURROGATES = re.compile("[\x85\u2028\u2029\ud800-\udfff]")


@dataclass(frozen=True)
class Record:
    """A JSON object that knows where it is. Field names match in any case."""

    name: str  # of the file
    place: str
    fields: dict[str, Any]

    @cached_property
    def _by_key(self) -> dict[str, Any]:
        return {key(field): value for field, value in self.fields.items()}

    def has(self, field: str) -> bool:
        return field in self.fields or key(field) in self._by_key

    def get(self, field: str) -> Any:
        return self.fields[field] if field in self.fields else self._by_key.get(key(field))

    def first_of(self, fields: Iterable[str]) -> str | None:
        """The first of several names for one field that the record uses."""
        return next(filter(self.has, fields), None)

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.name}, {self.place}: {problem}")

    def text(self, field: str, *, required: bool = True) -> str:
        """Null is "", and so is an absent field that isn't required."""
        if required and not self.has(field):
            raise self.error(f'the field "{field}" is missing. Add it.')
        return self.as_text(self.get(field), field)

    def label(self, field: str) -> str:
        """A name or an id, which can't be blank."""
        if label := tidy(self.text(field)):
            return label
        raise self.error(f'the field "{field}" is blank. Fill it in.')

    def as_text(self, value: object, field: str) -> str:
        """Numbers become text, so that the ids 7, 7.0 and "7" match."""
        if isinstance(value, str):
            if found := _UNSTORABLE.search(value):
                raise self.error(
                    f'the field "{field}" holds \\u{ord(found[0]):04x}, which is NUL or half of a character '
                    "and can't be stored. Remove it."
                )
            return value
        if isinstance(value, list | dict):
            raise self.error(f'the field "{field}" holds a list or an object. Give it as text in quotes.')
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return ""
        return str(value).lower().removesuffix(".0")

    def values(self, field: str) -> list[Any]:
        value = self.get(field)
        if not isinstance(value, list) or not value:
            raise self.error(f'the field "{field}" is missing, empty or not a list. Give it as [...].')
        return value

    def child(self, value: object, part: str) -> "Record":
        return _record(self.name, f"{self.place}, {part}", value)

    def children(self, field: str, noun: str) -> list["Record"]:
        return [self.child(value, f"{noun} {number}") for number, value in enumerate(self.values(field), 1)]


def is_json(source: Source) -> bool:
    return not source.is_workbook and bool(_JSON_START.match(as_utf8(source)))


def read_records(source: Source) -> Iterator[Record]:
    for place, value in read_values(source):
        yield _record(source.name, place, value)


def read_values(source: Source, *, allow_repeats: bool = False) -> Iterator[tuple[str, Any]]:
    """Each top-level value, or each element of a top-level array, with its place.

    With `allow_repeats`, an object that has a field twice comes as `WithRepeats`, and is no error.
    """
    count = 0
    for count, located in enumerate(_Scanner(decode(source), source.name, allow_repeats).values(), 1):
        if count > limits.MAX_ROWS:
            raise InputError(f"{source.name} has more than {limits.MAX_ROWS:,} records, the limit. Split it.")
        yield located
    if not count:
        raise InputError(f"{source.name} has no records. Check that it was saved in full.")


def parse_array(text: str, name: str) -> list[Any]:
    """A JSON array held in a table's cell. `name` says which cell."""
    return [value for _, value in _Scanner(text, name).values()]


def json_lines(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """One line per row. NaN and infinities, which JSON lacks, are null; dates and the like are text."""
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    for row in rows:
        line = encode(dict(zip(header, map(_plain, row), strict=True)))
        yield _LINE_BREAKS_AND_SURROGATES.sub(lambda match: f"\\u{ord(match[0]):04x}", line) + "\n"


def _plain(value: object) -> object:
    if isinstance(value, np.generic):
        value = value.item()
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _record(name: str, place: str, value: object) -> Record:
    if not isinstance(value, dict):
        raise InputError(f'{name}, {place}: this isn\'t a JSON object. Write it as {{"field": value, ...}}.')
    return Record(name, place, value)


class _RepeatedField(Exception):
    pass


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise _RepeatedField(Counter(field for field, _ in pairs).most_common(1)[0][0])
    return fields


class WithRepeats(dict[str, Any]):
    """An object that gave some fields more than once. It holds the last value of each, as `json.load` would."""

    repeated: list[str]


def _noting_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) == len(pairs):
        return fields
    noted = WithRepeats(fields)
    noted.repeated = [field for field, count in Counter(field for field, _ in pairs).items() if count > 1]
    return noted


class _Scanner:
    """Decodes one value at a time, so that a large array is never in memory as objects."""

    def __init__(self, text: str, name: str, allow_repeats: bool = False) -> None:
        self.text, self.name = text, name
        self.position, self.line = 0, 1
        self.commas_removed = False
        hook = _noting_repeats if allow_repeats else _without_repeats
        self.decode = json.JSONDecoder(object_pairs_hook=hook).raw_decode

    def values(self) -> Iterator[tuple[str, Any]]:
        while character := self._next_character():
            if character == "[":
                yield from self._elements()
            else:
                yield f"line {self.line}", self._value()

    def _elements(self) -> Iterator[tuple[str, Any]]:
        self.position += 1
        number = 0
        while (character := self._next_character()) != "]":
            if not character:
                raise self._error("the list has no closing ]. Check that the file is complete.")
            number += 1
            yield f"line {self.line}, record {number}", self._value()
        self.position += 1

    def _next_character(self) -> str:
        if gap := _GAP.match(self.text, self.position):
            self._move_to(gap.end())
        return self.text[self.position : self.position + 1]

    def _move_to(self, position: int) -> None:
        self.line += self.text.count("\n", self.position, position)
        self.position = position

    def _value(self) -> Any:
        too_deep = f"the record is nested more than {limits.MAX_NESTING} levels deep, the limit. Flatten it."
        try:
            value, end = self.decode(self.text, self.position)
        except json.JSONDecodeError as error:
            if self.commas_removed:
                raise self._error(self._syntax_problem(error)) from error
            # Spaces take their place, so positions hold. Valid files never pay for this pass.
            self.text = _STRING_OR_TRAILING_COMMA.sub(lambda match: match[1] or " ", self.text)
            self.commas_removed = True
            return self._value()
        except _RepeatedField as error:
            raise self._error(f"the field {quoted(error.args[0])} appears twice. Keep one.") from error
        except RecursionError as error:
            raise self._error(too_deep) from error
        except ValueError as error:  # Python's limit on the digits of an integer
            raise self._error("a number has thousands of digits. Put it in quotes.") from error
        brackets = self.text.count("[", self.position, end) + self.text.count("{", self.position, end)
        if brackets > limits.MAX_NESTING and _depth(value) > limits.MAX_NESTING:
            raise self._error(too_deep)
        self._move_to(end)
        return value

    def _syntax_problem(self, error: json.JSONDecodeError) -> str:
        if error.pos >= len(self.text.rstrip()):
            return "the text ends in the middle of a record. Check that the file is complete."
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        return (
            f"this isn't valid JSON ({cause} at line {error.lineno}, column {error.colno}). "
            "Check that the record is complete, with straight double quotes around names and text."
        )

    def _error(self, problem: str) -> InputError:
        return InputError(f"{self.name}, line {self.line}: {problem}")


def _depth(value: object) -> int:
    depth, level = 0, [value]
    while containers := [item for item in level if isinstance(item, list | dict)]:
        depth += 1
        level = [inner for item in containers for inner in (item.values() if isinstance(item, dict) else item)]
    return depth
