from typing import Literal, Self

from pydantic import model_validator

from annotation.kinds.passages.definition import Count, PassageDefinition


class SpanDefinition(PassageDefinition):
    questions: Literal["auto", "given", "written"] = "auto"
    allow_no_answer: bool = True
    keep_file_answers: bool = True
    writers_per_passage: Count = 1
    questions_per_passage: Count = 5
    min_questions: Count = 1
    # A passage's tasks never share a question, and a small team has to check each other's on the same passages.
    repeat_items: bool = True

    @model_validator(mode="after")
    def _questions_suffice(self) -> Self:
        if self.min_questions > self.questions_per_passage:
            raise ValueError("min_questions is more than questions_per_passage allows. Lower it.")
        return self
