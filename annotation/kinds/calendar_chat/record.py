"""A study's turns: as the rows that it exports and is analysed from, and as benchmark dialogues."""

from collections.abc import Iterator
from itertools import groupby

from annotation.calendars.conversations import as_dialogue, start_of
from annotation.kinds.evidence import Row, read_rows
from annotation.models import Assignment, Study, Turn
from annotation.streams import ROWS_AT_A_TIME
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
COLUMNS = [*FIELDS, "simulated"]
_PRIVATE = {"status": f"{_ASSIGNMENT}__state", "participant": f"{_ASSIGNMENT}__enrolment__participant__external_id"}


def rows_of(study: Study) -> Iterator[Row]:
    """Of every conversation, whether or not it counts."""
    for row in read_rows(Turn.objects.filter(conversation__assignment__task__study=study), FIELDS | _PRIVATE):
        ended = row["answered_at"] and row["answered_at"].isoformat(timespec="seconds")
        yield row | {"answered_at": ended, "simulated": study.simulated}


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
