"""Where someone has got to in a task. It follows from what is stored, so a reload or another tab finds the same."""

from dataclasses import dataclass
from typing import Literal

from annotation.db.fast_rows import fetch
from annotation.kinds.passages.material import item_of
from annotation.models import Assignment, Conversation, Item, Turn
from annotation.models.qa_chat import TurnJudgment
from scoring.qa import CANNOT_ANSWER

PURPOSE = "qa-chat"
Label = TurnJudgment.Label
Stage = Literal["chat", "question", "answer", "span", "review"]


@dataclass(frozen=True)
class Work:
    item: Item
    turns: list[Turn]
    judgments: list[TurnJudgment]  # this person's own, for the first turns
    chatting: bool = False
    validating: bool = False

    @property
    def stage(self) -> Stage:
        if self.chatting:
            return "chat"
        last = self.judgments[-1] if self.judgments else None
        if last and last.label == Label.ANSWERABLE:
            return "answer"
        if last and last.label == Label.INCORRECT and not last.spans:
            return "span"
        return "question" if len(self.judgments) < len(self.turns) else "review"

    @property
    def number(self) -> int:
        """Of the turn to ask or to judge."""
        return len(self.turns) if self.chatting else len(self.judgments) - (self.stage in ("answer", "span"))

    @property
    def place(self) -> str:
        return f"{self.stage}-{self.number}"

    @property
    def turn(self) -> Turn:
        return self.turns[self.number]

    @property
    def answered(self) -> int:
        return sum(turn.state == Turn.State.ANSWERED for turn in self.turns)

    @property
    def passage(self) -> str:
        assert self.item.passage
        return self.item.passage.text


def work_on(assignment: Assignment) -> Work:
    task = assignment.task
    item = item_of(task)
    held = fetch(Conversation, "assignment_id = %s", task.source_id if task.follow_up else assignment.pk)
    turns = fetch(Turn, "conversation_id = %s ORDER BY number", held[0].pk, defer="query") if held else []
    if not task.follow_up and not (held and held[0].setting.get("ended")):
        return Work(item, turns, [], chatting=True)
    judgments = fetch(TurnJudgment, "assignment_id = %s ORDER BY turn_id", assignment.pk)
    return Work(item, turns, judgments, validating=task.follow_up)


def declined(turn: Turn) -> bool:
    return turn.reply == CANNOT_ANSWER
