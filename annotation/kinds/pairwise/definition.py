from collections import Counter
from typing import Annotated, Any, Literal, Self

from django.utils.translation import gettext, gettext_noop
from pydantic import Field, field_validator, model_validator

from annotation.definition import FileName, Name, Settings, StudyDefinition, Text

PRESET_QUESTIONS = {
    "speak": gettext_noop("Which one speaks more like a teacher?"),
    "understand": gettext_noop("Which one understands the student better?"),
    "help": gettext_noop("Which one helps the student more?"),
    "engaging": gettext_noop("Which speaker would you rather keep chatting with?"),
    "human": gettext_noop("Which speaker seems more like a person?"),
    "interesting": gettext_noop("Which speaker is more interesting?"),
    "knowledge": gettext_noop("Which speaker is better informed?"),
}


class Criterion(Settings):
    name: Annotated[Name, Field(max_length=80)]
    question: Text = ""

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _has_a_question(self) -> Self:
        if not self.question and self.name not in PRESET_QUESTIONS:
            raise ValueError(
                f"Write the question for {self.name!r}, as {{name: ..., question: ...}}, or use a ready-made "
                f"criterion: {', '.join(PRESET_QUESTIONS)}."
            )
        return self

    @property
    def wording(self) -> str:
        return self.question or gettext(PRESET_QUESTIONS[self.name])


TEACHER_TEST = (Criterion(name="speak"), Criterion(name="understand"), Criterion(name="help"))


class SystemFile(Settings):
    file: FileName
    name: Name | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, value: Any) -> Any:
        return {"file": value} if isinstance(value, str) else value


class ColumnChoice(Settings):
    """Which column of a table is which, where the headers don't say. Empty text means that there is none."""

    id: Text | None = None
    dialogue: Name | None = None
    reference: Text | None = None
    systems: tuple[Name, ...] = ()


class Turn(Settings):
    speaker: Text = ""
    text: Text


class Check(Settings):
    """A task with a known answer.

    Where whole conversations are compared, `better` and `worse` hold one turn a line, and the judged speaker's
    lines start with `*`.
    """

    role: Literal["practice", "attention", "gold"]
    dialogue: tuple[Turn, ...] = ()
    better: Annotated[Text, Field(min_length=1)]
    worse: Annotated[Text, Field(min_length=1)]
    feedback: Text = ""

    @model_validator(mode="after")
    def _sides_differ(self) -> Self:
        if self.better == self.worse:
            raise ValueError("The better and the worse response are the same. Change one of them.")
        return self


class PairwiseDefinition(StudyDefinition):
    data: FileName | None = None
    systems: tuple[SystemFile, ...] = ()
    columns: ColumnChoice | None = None
    teacher: Name = "teacher"
    include_teacher: bool = True
    design: Literal["all-pairs", "against-teacher"] = "all-pairs"
    skip_missing: bool = False
    criteria: Annotated[tuple[Criterion, ...], Field(max_length=20)] = TEACHER_TEST
    cant_tell: bool = True
    reason: Literal["none", "optional", "required"] = "none"
    checks: tuple[Check, ...] = ()

    @field_validator("systems", mode="before")
    @classmethod
    def _named_files(cls, value: Any) -> Any:
        if isinstance(value, dict):
            return [{"name": name, "file": file} for name, file in value.items()]
        return [value] if isinstance(value, str) else value

    @field_validator("criteria", mode="before")
    @classmethod
    def _named_questions(cls, value: Any) -> Any:
        if isinstance(value, dict):
            return [{"name": name, "question": question} for name, question in value.items()]
        return [value] if isinstance(value, str) else value

    @field_validator("criteria")
    @classmethod
    def _distinct_criteria(cls, criteria: tuple[Criterion, ...]) -> tuple[Criterion, ...]:
        if not criteria:
            raise ValueError("Give at least one criterion.")
        name, count = Counter(criterion.name.casefold() for criterion in criteria).most_common(1)[0]
        if count > 1:
            raise ValueError(f"Two criteria are called {name!r}. Rename one.")
        return criteria

    def file_names(self) -> list[str]:
        return [*([self.data] if self.data else []), *(system.file for system in self.systems)]

    def with_files(self, data: str | None, systems: list[str]) -> dict[str, object]:
        known = {system.file for system in self.systems}
        changes: dict[str, object] = {"systems": [*self.systems, *(name for name in systems if name not in known)]}
        return changes | ({"data": data, "columns": None} if data and data != self.data else {})

    def without_file(self, name: str) -> dict[str, object]:
        changes: dict[str, object] = {"systems": [system for system in self.systems if system.file != name]}
        return changes | ({"data": None, "columns": None} if name == self.data else {})
