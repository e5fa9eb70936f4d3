"""What a study kind supplies. A kind owns no URL and no assignment logic."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from django import forms
from pydantic import BaseModel

from annotation.definition import StudyDefinition
from annotation.models import Assignment, Study

Progress = Callable[[float], None]
# Finds the file that a definition calls by a name.
Locate = Callable[[str], Path]


class Summary(BaseModel):
    """What a study's files hold and how much work its design needs."""

    files: dict[str, str] = {}  # each file's content, in words
    display: str = ""  # which of its displays the kind will use
    systems: list[str] = []
    items: int = 0
    tasks: int = 0
    checks: int = 0
    judgments: int = 0  # one rater's answer to one task, on all its criteria
    votes: int = 0
    tasks_per_rater: int = 0  # the most regular tasks that one person can get
    raters: int = 0  # the fewest people who can complete the study
    warnings: list[str] = []
    problems: list[str] = []  # only a draft can have any


class Plan(Protocol):
    @property
    def summary(self) -> Summary: ...

    def store(self, study: Study) -> None:
        """Create the study's data and tasks, and set its dataset."""


@dataclass(frozen=True)
class Outcome:
    """What the shared code keeps of an answer, beside the evidence that the kind stored."""

    passed: bool | None = None
    reason: str = ""


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Iterator[Sequence[object]]


@dataclass(frozen=True)
class Results:
    document: dict[str, Any]  # with a RaterCheck for each rater under "raters"
    files: dict[str, bytes]


# Given an assignment and a source of chance, the form data that a simulated participant sends.
SimulatedParticipant = Callable[[Assignment, random.Random], Mapping[str, str]]

Definition = TypeVar("Definition", bound=StudyDefinition)


class Kind(ABC, Generic[Definition]):
    definition_class: type[Definition]

    @abstractmethod
    def plan(self, definition: Definition, locate: Locate) -> Plan:
        """Read and check the files, without the database. Raises DefinitionError with every problem."""

    @abstractmethod
    def step(self, definition: Definition, assignment: Assignment) -> dict[str, Any]:
        """All that the participant gets to see, as plain data that names no system."""

    @abstractmethod
    def form(self, definition: Definition, data: Mapping[str, Any]) -> forms.Form:
        """The form that validates an answer."""

    @abstractmethod
    def record(self, definition: Definition, assignment: Assignment, answer: dict[str, Any]) -> Outcome:
        """Store a validated answer's evidence. It runs once, in the transaction that ends the lease."""

    @abstractmethod
    def results(self, definition: Definition, study: Study, progress: Progress) -> Results:
        """Analyse the evidence. This is slow, so only a job calls it."""

    @abstractmethod
    def export(self, study: Study, *, everything: bool = False, identified: bool = False) -> Table:
        """The evidence that counts. `everything` adds late, excluded and check answers."""

    @abstractmethod
    def draft_checks(self, definition: Definition, study: Study, seed: int) -> Sequence[BaseModel]:
        """Entries for the definition's `checks`, for an organizer to approve."""

    @abstractmethod
    def simulated_participant(self, definition: Definition, seed: int) -> SimulatedParticipant: ...
