"""Reads dialogues from JSON Lines or DFEE's Markdown, and writes them as JSON Lines."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from scoring.dataflow.calendars import Calendar, Event
from scoring.dataflow.dialogues import Dialogue, Turn, own_programs, with_unique_ids
from scoring.dataflow.markdown import markdown_records
from scoring.errors import InputError
from scoring.formats.gold_copies import References
from scoring.formats.labels import key, listed, tidy
from scoring.formats.packing import check_together
from scoring.formats.predictions import read_predictions
from scoring.formats.records import Record, is_json, json_lines, read_records, read_values
from scoring.formats.source import Source, open_source
from scoring.formats.text import as_utf8, decode
from scoring.metrics.base import Predictions

Model = TypeVar("Model", bound=BaseModel)

_SUFFIXES = (".md", ".markdown", ".jsonl", ".json", ".gz", ".zip")
_PROGRAMS = ("program", "lispress")
_UNDERLINE = re.compile(r"</?u>", re.IGNORECASE)
_FENCE = re.compile(rb"(?:\A|[\r\n])[ \t]*+(?:```|~~~)")
_TIME_FORM = "Write a time as 2022-08-24 13:00:00, without a zone."


def read_dialogues(path: Path) -> list[Dialogue]:
    """From a file, or from a folder's files in order of name. Ids may repeat: see `with_unique_ids`."""
    if path.is_dir():
        files = [each for each in sorted(path.iterdir()) if _is_data(each)]
        if not files:
            raise InputError(f"{path.name or path} holds no .md or .jsonl file. Give the folder with the dialogues.")
        check_together(files)
        return [dialogue for each in files for dialogue in read_dialogues(each)]
    return _dialogues_in(open_source(path))


def _dialogues_in(source: Source) -> list[Dialogue]:
    if source.is_workbook:
        raise InputError(f"{source.name} is a spreadsheet. Give the dialogues as JSON Lines or as DFEE's Markdown.")
    records = read_records(source) if is_json(source) else markdown_records(decode(source), source.name)
    return [dialogue_of(record, number) for number, record in enumerate(records, 1)]


def dialogue_lines(dialogues: Iterable[Dialogue], *, references: bool = True) -> Iterator[str]:
    """Without `references`, a turn keeps only what a parser may know."""
    for dialogue in dialogues:
        calendar = dialogue.initial_calendar
        fields = {
            **dialogue.model_dump(mode="json", include={"id", "now", "auto_confirm"}),
            "initial_calendar": _events_json(calendar),
            **({"managers": calendar.managers} if calendar.managers else {}),
            "turns": [
                _turn_json(turn) if references else _question_json(turn, dialogue.turn_id(number))
                for number, turn in enumerate(dialogue.turns, 1)
            ],
        }
        yield from json_lines(list(fields), [list(fields.values())])


def _turn_json(turn: Turn) -> dict[str, Any]:
    fields = turn.model_dump(mode="json", exclude_defaults=True, exclude={"calendar_after"})
    after = {} if turn.calendar_after is None else {"calendar_after": _events_json(turn.calendar_after)}
    return {"utterance": turn.utterance, "program": turn.program, **fields, **after}


def _question_json(turn: Turn, turn_id: str) -> dict[str, Any]:
    known = turn.model_dump(mode="json", include={"now", "skip"}, exclude_defaults=True)
    return {"id": turn_id, "utterance": turn.utterance, **known}


def _events_json(calendar: Calendar) -> list[dict[str, Any]]:
    return [event.model_dump(mode="json", exclude_defaults=True, exclude={"id"}) for event in calendar.events]


def _is_data(path: Path) -> bool:
    paperwork = path.name.startswith(".") or path.stem.lower() in ("readme", "license", "licence")
    return path.is_file() and path.suffix.lower() in _SUFFIXES and not paperwork


def dialogue_of(record: Record, number: int) -> Dialogue:
    name = record.first_of(("id", "dialogue_id"))
    managers = record.get("managers") or {}
    if not isinstance(managers, dict):
        raise record.error('the field "managers" is not an object. Write it as {"person": "their manager"}.')
    managers = {record.as_text(name, "managers"): record.as_text(boss, "managers") for name, boss in managers.items()}
    turns = [] if record.get("turns") == [] else record.children("turns", "turn")
    return _built(
        Dialogue,
        record,
        id=record.label(name) if name and tidy(record.text(name)) else str(number),
        initial_calendar=Calendar(events=_events(record, "initial_calendar"), managers=managers),
        turns=tuple(map(_turn, turns)),
    )


def _turn(record: Record) -> Turn:
    said = record.get("user_utterance")  # DFEE's export, whose replies are no use without their calendars
    if isinstance(said, dict):
        utterance = record.child(said, "user_utterance").text("original_text")
    else:
        utterance = record.text(record.first_of(("utterance", "user_utterance")) or "utterance", required=False)
    program = record.first_of(_PROGRAMS)
    if not program and not utterance:
        raise record.error('the turn has neither a "program" nor an "utterance". Add them.')
    given: dict[str, Any] = {
        "utterance": _UNDERLINE.sub("", utterance).strip(),
        "program": record.text(program) if program else "",
        "response": None if record.get("response") is None else record.text("response"),
        "calendar_after": None,
    }
    if record.get("calendar_after") is not None:
        given["calendar_after"] = Calendar(events=_events(record, "calendar_after"))
    if _UNDERLINE.search(utterance):
        given["temporal"] = True
    if program and record.get(program) is None:  # as for SMCalFlow's turns that could not be converted
        given["skip"] = True
    return _built(Turn, record, **given)


def _events(record: Record, field: str) -> tuple[Event, ...]:
    return tuple(map(_event, [] if record.get(field) in (None, []) else record.children(field, f"{field}, event")))


def _event(record: Record) -> Event:
    texts = {name: record.text(name, required=False) for name in ("location", "comment")}
    subject = record.text(record.first_of(("subject", "topic")) or "subject")
    return _built(Event, record, subject=subject, id=0, **texts)


def _built(model: type[Model], record: Record, **given: Any) -> Model:
    """The model's other fields come from the record under their own names. Null is the default."""
    rest = {name: record.get(name) for name in model.model_fields if name not in given and record.has(name)}
    rest = {name: value.strip() if isinstance(value, str) else value for name, value in rest.items()}
    for name in ("start", "end", "now"):
        if rest.get(name) is not None and not re.match(r"\d{4}-", str(rest[name])):  # pydantic takes a bare number
            raise record.error(f'the field "{name}" is not a time. {_TIME_FORM}')
    try:
        return model(**{name: value for name, value in rest.items() if value is not None}, **given)
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(map(str, problem["loc"]))
        if problem["type"] == "missing":
            raise record.error(f'the field "{field}" is missing. Add it.') from error
        cause = problem["msg"].removeprefix("Value error, ").replace("Input", "it")
        advice = _TIME_FORM if key(field) in ("start", "end", "now") else "Correct it."
        raise record.error(
            f'the field "{field}" is wrong: {cause}. {advice}' if field else f"{cause}. {advice}"
        ) from error


def read_benchmark(*paths: Path) -> list[Dialogue]:
    """Dialogues to score against: each has an id of its own, and each scored turn a reference program."""
    check_together(paths)
    dialogues = with_unique_ids(dialogue for path in paths for dialogue in read_dialogues(path))
    names = ", ".join(path.name or str(path) for path in paths[:3])
    programs = own_programs(dialogues)
    scored = [turn_id for dialogue in dialogues for turn_id in dialogue.scored_ids()]
    if not scored:
        raise InputError(f"{names}: there is no turn to score. Give turns that are not marked to be skipped.")
    if missing := [turn_id for turn_id in scored if not programs[turn_id].strip()]:
        raise InputError(
            f"{names}: there is no reference program for {listed(missing, 3)}. Give the file that has them, "
            'or mark those turns with "skip": true.'
        )
    return dialogues


def read_programs(path: Path, references: References | None = None) -> Predictions:
    """A parser's programs by turn id: as `{id: program}`, as rows with an id and a program, or inside dialogues."""
    if path.is_dir():
        return _programs_in(read_dialogues(path))
    source = open_source(path, prefer=("answer", "answers", "prediction", "predictions", "programs", "submission"))
    if not is_json(source):
        is_markdown = not source.is_workbook and _FENCE.search(as_utf8(source))
        return _programs_in(_dialogues_in(source)) if is_markdown else read_predictions(path, references=references)
    _, first = next(read_values(source, allow_repeats=True))
    if isinstance(first, dict) and isinstance(Record(source.name, "", first).get("turns"), list):
        return _programs_in(_dialogues_in(source))
    return read_predictions(path, references=references)


def _programs_in(dialogues: list[Dialogue]) -> Predictions:
    unique = with_unique_ids(dialogues)
    programs = own_programs(unique)
    return Predictions({name: programs[name] for each in unique for name in each.scored_ids() if programs[name]})
