"""Raters compare two responses to a dialogue, or two whole conversations."""

from collections.abc import Mapping
from typing import Any

from django import forms

from annotation.kinds.base import Kind, Locate, Outcome, Plan, Progress, Results, SimulatedParticipant, Table
from annotation.kinds.pairwise.checks import draft_checks
from annotation.kinds.pairwise.definition import Check, PairwiseDefinition
from annotation.kinds.pairwise.plan import plan_study
from annotation.kinds.pairwise.results import rank_systems
from annotation.kinds.pairwise.screen import answer_form, blinded_step, record_votes
from annotation.kinds.pairwise.simulation import SimulatedRater
from annotation.kinds.pairwise.votes import export_votes
from annotation.models import Assignment, Study


class Pairwise(Kind[PairwiseDefinition]):
    definition_class = PairwiseDefinition

    def plan(self, definition: PairwiseDefinition, locate: Locate) -> Plan:
        return plan_study(definition, locate)

    def step(self, definition: PairwiseDefinition, assignment: Assignment) -> dict[str, Any]:
        return blinded_step(definition, assignment)

    def form(self, definition: PairwiseDefinition, data: Mapping[str, Any]) -> forms.Form:
        return answer_form(definition, data)

    def record(self, definition: PairwiseDefinition, assignment: Assignment, answer: dict[str, Any]) -> Outcome:
        return record_votes(definition, assignment, answer)

    def results(self, definition: PairwiseDefinition, study: Study, progress: Progress) -> Results:
        return rank_systems(definition, study, progress)

    def export(self, study: Study, *, everything: bool = False, identified: bool = False) -> Table:
        return export_votes(study, everything, identified)

    def draft_checks(self, definition: PairwiseDefinition, study: Study, seed: int) -> list[Check]:
        return draft_checks(study, definition, seed)

    def simulated_participant(self, definition: PairwiseDefinition, seed: int) -> SimulatedParticipant:
        return SimulatedRater(definition, seed)
