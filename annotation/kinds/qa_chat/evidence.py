"""A study's judgments, as an export and as conversations to analyse."""

from collections.abc import Iterable, Iterator, Mapping
from operator import itemgetter
from typing import Any

from django.db.models import QuerySet

from annotation.db.streams import ROWS_AT_A_TIME, Groups
from annotation.models import Assignment, Conversation, Study, Turn
from annotation.models.qa_chat import TurnJudgment
from annotation.studies.evidence import Row, read_rows
from annotation.studies.kind import Table
from scoring.chats.judged import Chat, JudgedTurn, Judgment
from scoring.formats.evalconvqa import write_evalconvqa
from scoring.qa import Answer

State = Assignment.State
# From a Turn, and from a TurnJudgment.
TURN_FIELDS = {
    "conversation": "conversation_id",
    "item": "conversation__assignment__task__item__key",
    "system": "conversation__system__name",
    "turn": "number",
    "question": "question",
    "answer": "reply",
    "answer_start": "start",
    "conversation_status": "conversation__assignment__state",
    "reply_status": "state",
    "author": "conversation__assignment_id",
}
JUDGE_FIELDS = {
    "rater": "enrolment__participant__pseudonym",
    "participant": "enrolment__participant__external_id",
    "assignment": "pk",
    "seconds": "seconds",
    "answered_at": "answered_at",
    "status": "state",
}
COLUMNS = [
    *("conversation", "item", "system", "turn", "question", "answer", "answer_start"),
    *("rater", "role", "label", "right_answer", "right_answer_start", "seconds", "answered_at", "simulated"),
]
STATUS_COLUMNS = ["status", "conversation_status", "reply_status"]


def all_judgments(study: Study) -> QuerySet[TurnJudgment]:
    """The author's assignment is older than any validator's, so their judgment of a turn comes first."""
    judgments = TurnJudgment.objects.filter(assignment__task__study=study)
    return judgments.order_by("turn__conversation_id", "turn__number", "assignment_id")


def counted_judgments(study: Study, *also: Assignment.State) -> QuerySet[TurnJudgment]:
    """A validation counts only while its conversation does."""
    states = [State.DONE, *also]
    return all_judgments(study).filter(assignment__state__in=states, turn__conversation__assignment__state__in=states)


def judgment_rows(judgments: QuerySet[TurnJudgment]) -> Iterator[Row]:
    fields = {name: f"turn__{path}" for name, path in TURN_FIELDS.items()}
    fields |= {name: f"assignment__{path}" for name, path in JUDGE_FIELDS.items()}
    return read_rows(judgments, fields | {"label": "label", "spans": "spans"})


def _unjudged_rows(study: Study) -> Iterator[Row]:
    turns = Turn.objects.filter(conversation__assignment__task__study=study, judgments=None)
    return read_rows(
        turns, TURN_FIELDS | {name: f"conversation__assignment__{path}" for name, path in JUDGE_FIELDS.items()}
    )


def export_judgments(study: Study, everything: bool, identified: bool) -> Table:
    header = COLUMNS + (STATUS_COLUMNS if everything else []) + (["participant"] if identified else [])

    def rows() -> Iterator[Row]:
        yield from judgment_rows(all_judgments(study) if everything else counted_judgments(study))
        if everything:
            yield from _unjudged_rows(study)

    return Table(header, ([exported.get(name) for name in header] for exported in _exported(rows(), study)))


def _exported(rows: Iterable[Row], study: Study) -> Iterator[Row]:
    for row in rows:
        span = row["spans"][0] if row.get("spans") else {"text": None, "start": None}
        yield row | {
            "role": "author" if row["assignment"] == row["author"] else "validator",
            "right_answer": span["text"],
            "right_answer_start": span["start"],
            "answered_at": row["answered_at"] and row["answered_at"].isoformat(timespec="seconds"),
            "simulated": study.simulated,
        }


def as_chats(rows: Iterable[Mapping[str, Any]]) -> list[Chat]:
    """From rows in the export's order. The passages' texts are left out."""
    chats: dict[str, Chat] = {}
    for row in rows:
        key = str(row["conversation"])
        turns = chats.setdefault(key, Chat(key, row["system"], row["item"])).turns
        if row["turn"] == len(turns):
            turns.append(JudgedTurn(row["question"], row["answer"]))
        spans = tuple(Answer(**span) for span in row.get("spans", ()))
        turns[row["turn"]].judgments.append(Judgment(row["rater"], row["label"], spans))
    return list(chats.values())


def counted_chats(study: Study) -> list[Chat]:
    return as_chats(judgment_rows(counted_judgments(study)))


def evalconvqa_file(study: Study) -> Iterator[str]:
    return write_evalconvqa(_chats_with_passages(study), simulated=study.simulated)


def _chats_with_passages(study: Study) -> Iterator[Chat]:
    judged = Groups(judgment_rows(counted_judgments(study)), itemgetter("conversation"))
    held = Conversation.objects.filter(assignment__task__study=study, assignment__state=State.DONE).order_by("pk")
    rows = held.values_list("pk", "setting", "assignment__task__item__passage__text")
    for conversation, setting, passage in rows.iterator(ROWS_AT_A_TIME):
        for chat in as_chats(judged.of(conversation)):
            chat.passage = passage
            chat.item = setting.get("id", chat.item)  # an imported one keeps its own
            yield chat
