"""Notices a file that keeps the gold answers under the name of a system's answer, and the real ones under another."""

import re
from collections.abc import Collection, Mapping

from scoring.errors import InputError
from scoring.formats.labels import fold, key, listed, quoted
from scoring.formats.records import Record

References = Mapping[str, Collection[str]]  # by id

COPIED_SHARE = 0.98  # a few may have been tidied on the way
# Fields that go with an answer and are none.
_BESIDE = re.compile(
    r"|.*id|unnamed\d+|index|question|pregunta|utterance|input|prompt|context|contexto|passage|title|speaker|model|system"
    r"|notes?|comments?|remarks?|(gold|true|ref|expected|correct|target).*"
)


class GoldCopies:
    def __init__(self, references: References) -> None:
        self.references = references
        self.rows = self.copies = 0
        self.field = ""
        self.rivals: dict[str, None] = {}  # in the file's order

    def note(self, record: Record, field: str, item: str, answer: str) -> None:
        if item not in self.references:
            return
        self.rows, self.field = self.rows + 1, field
        self.copies += fold(answer) in map(fold, self.references[item])
        for name, value in record.fields.items():
            text = value[0] if isinstance(value, list) and value else value
            if isinstance(text, str) and fold(text) != fold(answer) and not _BESIDE.fullmatch(key(name)):
                self.rivals[name] = None

    def check(self, name: str) -> None:
        """Raise InputError if the answers are the gold ones, and another field could hold the system's."""
        rivals = [other for other in self.rivals if key(other) != key(self.field)]
        if rivals and self.copies >= COPIED_SHARE * self.rows:
            raise InputError(
                f"{name}: the field {quoted(self.field)} holds the gold answers, so the system's may be in "
                f"{listed(rivals)}. Keep only the system's answers, in the field {quoted(self.field)}."
            )
