import gzip
import json
import zipfile
from datetime import datetime

import pytest

from scoring.dataflow.files import dialogue_lines, read_benchmark, read_dialogues, read_programs
from scoring.errors import InputError
from tests.calendar_programs import DIALOGUES, WEEK, event, saved

MARKDOWN = """## Dialog 1

**GUID**: `ab+12`

| Topic | Start | End |
| :---- | ----: | --: |
| tea \\| cake | 2022-08-24 16:00:00 | 2022-08-24 17:00:00 |
 - U1: <u>Drop tea,
   please</u>
 - A1: The event "tea | cake" which was supposed to take place tomorrow at 16:00 has been deleted
```lisp
DeleteEvent(
    has_subject(tea))
```
| Topic | Start | End |
| :---- | ----: | --: |
 - U2: Anything left?
```
FindEvents(Event?())
```
"""


@pytest.mark.parametrize(
    "encode", [str.encode, lambda text: gzip.compress(text.replace("\n", "\r\n").encode("utf-16"))]
)
def test_markdown_gives_dialogues_with_ids_of_their_own(tmp_path, encode):
    (tmp_path / "two.md").write_bytes(encode(MARKDOWN * 2))
    (tmp_path / "README.md").write_text("Not a dialogue.")
    first, second = read_benchmark(tmp_path)
    assert (first.id, second.id, first.now, first.auto_confirm) == ("ab+12", "ab+12#2", datetime(2022, 8, 23, 8), True)
    assert first.initial_calendar.rows() == [event("tea | cake", "08-24", "16:00", "17:00")]
    drop, ask = first.turns
    assert (drop.utterance, drop.temporal, drop.calendar_after.events) == ("Drop tea, please", True, ())
    assert (drop.program, drop.response) == ("DeleteEvent(\n    has_subject(tea))", next(first.executions()).reply)
    assert (ask.temporal, ask.response, ask.calendar_after) == (False, None, None)


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("2022-08-24 17:00:00", "2022-08-24 15:00:00", "line 7: the event ends before it starts"),
        ("2022-08-24 17:00:00", "five", 'line 7: the field "end" is not a time'),
        ("| Topic |", "| Day |", "line 5: a calendar's table must start with"),
        ("FindEvents(Event?())\n```", "", "line 18: the program has no closing"),
        ("```\nFindEvents(Event?())\n```", "", "line 17: the turn has no program"),
        (" - U2: Anything left?", "", "line 18: this program belongs to no turn"),
        (MARKDOWN, "Only prose.", "has no dialogue"),
    ],
)
def test_broken_markdown_is_refused_at_its_line(tmp_path, old, new, says):
    (tmp_path / "bad.md").write_text(MARKDOWN.replace(old, new))
    with pytest.raises(InputError, match=says):
        read_dialogues(tmp_path / "bad.md")


def test_json_lines_are_written_as_they_are_read(tmp_path):
    turn = {
        "utterance": "a\u2028b",
        "program": "Now()",
        "now": "2024-02-29T10:00:00",
        "calendar_after": [],
        "skip": True,
    }
    full = {"id": 7, "auto_confirm": False, "initial_calendar": WEEK, "managers": {"me": "Ines"}, "turns": [turn]}
    dialogues = read_dialogues(saved(tmp_path / "a.jsonl", [*DIALOGUES, full]))
    (tmp_path / "b.jsonl").write_text("".join(dialogue_lines(dialogues)))
    assert read_dialogues(tmp_path / "b.jsonl") == dialogues
    assert (dialogues[2].id, dialogues[2].auto_confirm) == ("7", False)
    assert next(dialogues[2].executions()).graph[0].value == "Thu 2024-02-29 10:00"


def test_dfees_export_is_read(tmp_path):
    turn = {"lispress": "Today()", "user_utterance": {"original_text": "Which day?", "tokens": []}, "skip": False}
    (dialogue,) = read_dialogues(
        saved(tmp_path / "a.jsonl", [{"dialogue_id": "d", "turns": [turn, {"lispress": None}]}])
    )
    assert (dialogue.turns[0].utterance, dialogue.turns[0].program) == ("Which day?", "Today()")
    assert dialogue.scored_ids() == ["d:1"]


@pytest.mark.parametrize(
    ("fields", "says"),
    [
        ({"turns": None}, 'line 1: the field "turns" is missing'),
        ({"turns": [{"text": "hi"}]}, "line 1, turn 1: the turn has neither"),
        ({"turns": [{"utterance": "hi"}]}, "no reference program for 'swim:1'"),
        ({"now": 20220823}, '"now" is not a time'),
        ({"now": "2022-08-23T08:00:00Z"}, "without a zone"),
        ({"auto_confirm": "maybe"}, '"auto_confirm" is wrong'),
        ({"initial_calendar": [{"subject": "a", "start": "2022-08-23 08:00"}]}, 'event 1: the field "end" is missing'),
        ({"initial_calendar": [WEEK[0] | {"status": "Asleep"}]}, '"status" is wrong'),
    ],
)
def test_a_broken_record_is_refused_by_its_field(tmp_path, fields, says):
    with pytest.raises(InputError, match=says):
        read_benchmark(saved(tmp_path / "bad.jsonl", [DIALOGUES[0] | fields]))


@pytest.mark.parametrize(
    "content",
    [
        json.dumps({"ab+12:1": "Today()"}),
        json.dumps({"id": "ab+12:1", "program": "Today()"}),
        json.dumps({"id": "ab+12", "turns": [{"id": "ab+12:1", "utterance": "hi", "program": "Today()"}]}),
        "id,program\nab+12:1,Today()\n",
        "**GUID**: `ab+12`\n - U1: hi\n```\nToday()\n```\n",
    ],
)
def test_programs_are_read_in_any_layout(tmp_path, content):
    with zipfile.ZipFile(tmp_path / "entry.zip", "w") as archive:
        archive.writestr("predictions.txt", content)
        archive.writestr("notes.txt", "How we did it.")
    assert read_programs(tmp_path / "entry.zip").texts == {"ab+12:1": "Today()"}
