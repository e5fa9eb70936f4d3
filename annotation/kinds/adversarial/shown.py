"""The blinded step. A validator's holds neither the writer's answer nor the model's."""

from typing import Literal

from pydantic import BaseModel, Field

from annotation.systems.turns import Wait


class TrySpan(BaseModel, extra="forbid"):
    text: str = Field(description="Empty if the model declined.")
    start: int | None = Field(description="In code points. Null if the model's answer is not in the passage.")


class ShownTry(BaseModel, extra="forbid"):
    question: str
    answer: TrySpan
    model_answer: TrySpan | None = Field(description="Null until the model has answered.")
    overlap: float | None = Field(description="F1 in percent.")
    won: bool | None


class AdversarialStep(BaseModel, extra="forbid"):
    role: Literal["writer", "validator"]
    place: str
    title: str
    passage: str
    question: str = Field(default="", description="For a validator.")
    wait: Wait = ""
    tries: list[ShownTry] = []
    wins: int = 0
    may_ask: bool = False
    may_finish: bool = False
    most_tries: int = 0
    most_wins: int = 0
    threshold: float = Field(default=0, description="The model wins with an overlap above this.")
