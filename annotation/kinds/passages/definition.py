from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from annotation.studies.definition import OneFileDefinition
from scoring.questions.matching import Matching

Count = Annotated[int, Field(ge=1, le=100)]


class PassageDefinition(OneFileDefinition):
    passages: Annotated[int, Field(ge=1, le=1_000_000)] | None = None
    overlap: Literal["auto", "squad", "quales", "any-language"] = "auto"
    longest_answer: Annotated[Decimal, Field(ge=1, le=100, decimal_places=2)] = Decimal(50)  # percent of the passage

    @property
    def matching(self) -> Matching:
        if self.overlap != "auto":
            return self.overlap
        return "quales" if self.language == "es" else "squad"
