from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from annotation.studies.definition import LiveDefinition

QuestionCount = Annotated[int, Field(ge=1, le=50)]


class QaChatDefinition(LiveDefinition):
    passages: Annotated[int, Field(ge=1)] | None = None  # a random sample of the file's
    min_questions: QuestionCount = 8
    max_questions: QuestionCount = 12
    first_question: Literal["given", "free"] = "given"
    show_passage: bool = False
    validators: Annotated[int, Field(ge=0, le=20)] = 2
    imported: bool = False  # the data is an EvalConvQA file, whose conversations are the study's

    @model_validator(mode="before")
    @classmethod
    def _imports_need_no_validators(cls, value: Any) -> Any:
        imported = isinstance(value, dict) and str(value.get("imported")).lower() in ("true", "yes", "on", "1")
        return {"validators": 0} | value if imported else value

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.min_questions > self.max_questions:
            raise ValueError(
                f"min_questions ({self.min_questions}) is above max_questions ({self.max_questions}). Set both."
            )
        if self.imported and (self.systems or self.passages):
            raise ValueError("An imported study takes its systems and passages from its file. Remove those settings.")
        return self
