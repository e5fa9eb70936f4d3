"""A study's turns: as the rows that it exports and is analysed from, and as benchmark dialogues."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from annotation.calendars.conversations import as_dialogue, start_of
from annotation.db.streams import ROWS_AT_A_TIME
from annotation.models import Assignment, Study, Turn
from annotation.studies.evidence import Row, read_rows
from scoring.dataflow.calendars import Calendar, difference
from scoring.dataflow.files import dialogue_lines

_ASSIGNMENT = "conversation__assignment"
FIELDS = {
    "conversation": "conversation_id",
    "item": f"{_ASSIGNMENT}__task__item__key",
    "system": "conversation__system__name",
    "turn": "number",
    "utterance": "question",
    "program": "reply",
    "reply": "executed__reply",
    "faulty": "executed__faulty",
    "right": "executed__right",
    "achieved": f"{_ASSIGNMENT}__goal_verdict__achieved",
    "rater": f"{_ASSIGNMENT}__enrolment__participant__pseudonym",
    "seconds": f"{_ASSIGNMENT}__seconds",
    "answered_at": f"{_ASSIGNMENT}__answered_at",
}
COLUMNS = [*FIELDS, "simulated", "changed"]
_PRIVATE = {"status": f"{_ASSIGNMENT}__state", "participant": f"{_ASSIGNMENT}__enrolment__participant__external_id"}
_CALENDARS = {"before": "conversation__setting__start__calendar", "after": "executed__execution__calendar"}
_PROPOSALS = {"proposals": "executed__execution__options"}


def rows_of(study: Study) -> Iterator[Row]:
    """Of every conversation, whether or not it counts."""
    turns = Turn.objects.filter(conversation__assignment__task__study=study)
    for _, group in groupby(read_rows(turns, FIELDS | _PRIVATE | _CALENDARS | _PROPOSALS), itemgetter("conversation")):
        said = list(group)
        shared = {"simulated": study.simulated, "changed": _changed(said), **dict.fromkeys(_CALENDARS)}
        for row in said:
            ended = row["answered_at"] and row["answered_at"].isoformat(timespec="seconds")
            yield row | shared | {"answered_at": ended}


def _changed(said: list[Row]) -> bool:
    """Whether the conversation left the calendar other than it found it."""
    last = next((row for row in reversed(said) if row["after"]), None)
    return bool(last and difference(Calendar.from_json(last["before"]), Calendar.from_json(last["after"])))


def dialogues_file(study: Study) -> Iterator[str]:
    """A conversation with no right turn has nothing to score, and is left out."""
    counted = Turn.objects.filter(
        conversation__assignment__task__study=study, conversation__assignment__state=Assignment.State.DONE
    )
    turns = counted.select_related("executed", "conversation").defer("query").iterator(ROWS_AT_A_TIME)
    mark = "simulated-" if study.simulated else ""
    dialogues = (
        as_dialogue(f"{mark}conversation-{conversation.pk}", start_of(conversation), list(said))
        for conversation, said in groupby(turns, lambda turn: turn.conversation)
    )
    return dialogue_lines(each for each in dialogues if each.scored_ids())
