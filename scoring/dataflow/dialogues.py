"""A benchmark dialogue: a calendar, and turns with their reference programs."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from scoring.dataflow.calendars import DEFAULT_NOW, Calendar, Frozen, Moment
from scoring.dataflow.conversation import Conversation, Execution


class Turn(Frozen):
    utterance: str = ""
    program: str = ""
    # Where either of these two is absent, the reference program is run to get it.
    response: str | None = None
    calendar_after: Calendar | None = None
    temporal: bool = False  # annotated, never inferred
    skip: bool = False  # it runs, but isn't scored
    now: Moment | None = None  # if the clock has moved on since the turn before


class Dialogue(Frozen):
    id: str
    now: Moment = DEFAULT_NOW
    auto_confirm: bool = True
    initial_calendar: Calendar = Calendar()
    turns: tuple[Turn, ...]

    def turn_id(self, number: int) -> str:
        """Turns count from 1."""
        return f"{self.id}:{number}"

    def scored_ids(self) -> list[str]:
        return [self.turn_id(number) for number, turn in enumerate(self.turns, 1) if not turn.skip]

    def conversation(self) -> Conversation:
        return Conversation(self.initial_calendar, self.now, self.auto_confirm)

    def executions(self) -> Iterator[Execution]:
        """Run the dialogue's own programs."""
        conversation = self.conversation()
        return (conversation.run(turn.program, turn.now) for turn in self.turns)


def with_unique_ids(dialogues: Iterable[Dialogue]) -> list[Dialogue]:
    """DFEE's variants of one dialogue share its GUID, so the second gets "#2" after it, and so on."""
    dialogues = list(dialogues)
    taken = {dialogue.id for dialogue in dialogues}
    copies: dict[str, int] = {}
    unique = []
    for dialogue in dialogues:
        name = dialogue.id
        copies[name] = copies.get(name, 0) + 1
        if copies[name] > 1:
            while f"{name}#{copies[name]}" in taken:
                copies[name] += 1
            dialogue = dialogue.model_copy(update={"id": f"{name}#{copies[name]}"})
        unique.append(dialogue)
    return unique


def with_settings(dialogue: Dialogue, now: datetime | None, auto_confirm: bool | None) -> Dialogue:
    changes = {"now": now, "auto_confirm": auto_confirm}
    return dialogue.model_copy(update={name: value for name, value in changes.items() if value is not None})


def own_programs(dialogues: list[Dialogue]) -> dict[str, str]:
    return {each.turn_id(number): turn.program for each in dialogues for number, turn in enumerate(each.turns, 1)}
