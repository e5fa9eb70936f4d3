"""Turns DFEE's Markdown dialogues into the records that JSON Lines would give.

It goes line by line, because the files are not well-formed Markdown: a list follows a table with no blank line.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from scoring.errors import InputError
from scoring.formats.labels import key
from scoring.formats.records import Record

MAX_WRAPPED_LENGTH = 10_000
_TITLE = re.compile(r"#{1,6}\s+(.*)")
_GUID = re.compile(r"\**GUID\**\s*:\**+\s*+`?([^`]*+)`?", re.IGNORECASE)
_SPEECH = re.compile(r"(?:[-*+]\s*)?\**([UA])\d+\**\s*:(?:\*\*)?\s*(.*)", re.IGNORECASE)
_FENCE = re.compile(r"```|~~~")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_RULE = re.compile(r"[\s|:-]+")


@dataclass(frozen=True)
class _Located(Record):
    """A record whose parts know their own lines."""

    def child(self, value: object, part: str) -> Record:
        return value if isinstance(value, Record) else super().child(value, part)


def markdown_records(text: str, name: str) -> list[Record]:
    reader = _Reader(name)
    lines = enumerate(text.split("\n"), 1)
    for reader.number, line in lines:
        reader.take(line.strip(), lines)
    reader.end_dialogue()
    if not reader.dialogues:
        raise InputError(
            f'{name} has no dialogue. Give JSON Lines, or Markdown in which each turn starts " - U1: " and has a '
            "program between ``` lines."
        )
    return reader.dialogues


class _Reader:
    def __init__(self, name: str) -> None:
        self.name, self.number = name, 1
        self.dialogues: list[Record] = []
        self.dialogue = self._record(turns=[])
        self.rows: list[Record] | None = None  # of the table being read
        self.speech = ""  # the field that a wrapped line continues

    def take(self, line: str, rest: Iterator[tuple[int, str]]) -> None:
        speech, self.speech = self.speech, ""
        if line.startswith("|") or (line.count("|") >= 2 and not _SPEECH.match(line) and not _TITLE.match(line)):
            return self._row(line)
        if title := _TITLE.fullmatch(line):
            self.end_dialogue()
            self.dialogue.fields["id"] = title[1]
        elif guid := _GUID.fullmatch(line):
            if self.dialogue.fields["turns"]:
                self.end_dialogue()
            self.dialogue.fields["id"] = guid[1]
        elif said := _SPEECH.fullmatch(line):
            self._speech(said[1].upper(), said[2])
        elif _FENCE.match(line):
            self._set("program", self._program(line, rest))
        elif line and speech:
            turn = self.dialogue.fields["turns"][-1].fields
            turn[speech] += f" {line}"
            if len(turn[speech]) > MAX_WRAPPED_LENGTH:
                raise self._error(f"the {speech} is over {MAX_WRAPPED_LENGTH:,} characters, the limit. Shorten it.")
            self.speech = speech
        if line:
            self.rows = None

    def end_dialogue(self) -> None:
        if turns := self.dialogue.fields["turns"]:
            for turn in turns:
                if "program" not in turn.fields:
                    raise turn.error("the turn has no program. Add it between two ``` lines.")
            self.dialogues.append(self.dialogue)
        elif "initial_calendar" in self.dialogue.fields:
            raise self.dialogue.error('the dialogue has no turn. Start each with " - U1: ", " - U2: " and so on.')
        self.dialogue = self._record(turns=[])

    def _speech(self, speaker: str, text: str) -> None:
        if speaker == "U":
            self.dialogue.fields["turns"].append(self._record())
        self.speech = "utterance" if speaker == "U" else "response"
        self._set(self.speech, text)

    def _program(self, opening: str, rest: Iterator[tuple[int, str]]) -> str:
        if len(opening) > 6 and opening.endswith(opening[:3]):
            return opening.strip("`~").strip()
        lines: list[str] = []
        for _, line in rest:
            if _FENCE.match(line.strip()):
                return "\n".join(lines).strip()
            lines.append(line)
        raise self._error("the program has no closing ```. Add it.")

    def _row(self, line: str) -> None:
        cells = [cell.strip() for cell in _CELL_BORDER.split(line.strip("|"))]
        if self.rows is None:
            if [key(cell) for cell in cells] not in (["topic", "start", "end"], ["subject", "start", "end"]):
                raise self._error("a calendar's table must start with | Topic | Start | End |. Correct it.")
            self.rows = []
            if self.dialogue.fields["turns"]:
                self._set("calendar_after", self.rows)
            elif self.dialogue.fields.setdefault("initial_calendar", self.rows) is not self.rows:
                raise self._error('the dialogue has a second calendar before its first " - U1: ". Keep one.')
        elif len(cells) < 3 and not _RULE.fullmatch(line):
            raise self._error("the row needs a topic, a start and an end. Complete it.")
        elif not _RULE.fullmatch(line):
            *topic, start, end = cells
            self.rows.append(self._record(subject=" | ".join(topic).replace("\\|", "|"), start=start, end=end))

    def _set(self, field: str, value: object) -> None:
        turns = self.dialogue.fields["turns"]
        if not turns or field in turns[-1].fields:
            noun = field.removesuffix("_after")
            raise self._error(f'this {noun} belongs to no turn. Put its " - U1: " line before it, or remove it.')
        turns[-1].fields[field] = value

    def _record(self, **fields: Any) -> Record:
        return _Located(self.name, f"line {self.number}", fields)

    def _error(self, problem: str) -> InputError:
        return self._record().error(problem)
