from decimal import Decimal
from typing import Annotated, Self

from pydantic import Field, field_validator, model_validator

from annotation.kinds.passages.definition import Count, PassageDefinition
from annotation.studies.definition import LiveDefinition, Settings
from scoring.questions.adversarial import Rules

Share = Annotated[int, Field(ge=0, le=100)]


class Splits(Settings):
    """In percent of the passages."""

    train: Share = 80
    dev: Share = 10
    test: Share = 10

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if (total := self.train + self.dev + self.test) != 100:
            raise ValueError(f"The shares of train, dev and test add up to {total}. Make them add up to 100.")
        return self


class AdversarialDefinition(LiveDefinition, PassageDefinition):
    threshold: Annotated[Decimal, Field(ge=0, lt=100, decimal_places=2)] = Decimal(40)
    tries_per_passage: Count = 15
    wins_per_passage: Count = 5
    min_tries: Count = 1
    validators: Annotated[int, Field(ge=1, le=20)] = 3
    exact_validation: bool = False
    bonus_per_win: Annotated[Decimal, Field(gt=0, le=100, decimal_places=2)] | None = None
    splits: Splits = Splits()

    LIVE_SETTINGS = LiveDefinition.LIVE_SETTINGS | {"splits"}
    MUST_ANSWER = True

    @field_validator("threshold")
    @classmethod
    def _in_percent(cls, threshold: Decimal) -> Decimal:
        if 0 < threshold < 1:
            raise ValueError(f"Give this in percent, as {(threshold * 100).normalize():f}.")
        return threshold

    @model_validator(mode="after")
    def _tries_suffice(self) -> Self:
        if self.min_tries > self.tries_per_passage:
            raise ValueError("min_tries is more than tries_per_passage allows. Lower it.")
        return self

    @property
    def rules(self) -> Rules:
        return Rules(self.matching, self.threshold, self.validators, self.exact_validation)

    @property
    def most_wins(self) -> int:
        return min(self.wins_per_passage, self.tries_per_passage)
