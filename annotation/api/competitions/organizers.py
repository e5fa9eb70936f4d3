"""A project's competitions, their training data and their teams."""

from datetime import datetime
from typing import Annotated, Any, Literal

from django.shortcuts import get_object_or_404
from pydantic import Field, RootModel
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import ProjectView, operation
from annotation.api.competitions import shapes
from annotation.api.competitions.shapes import CompetitionInfo, EntrantFileInfo
from annotation.api.errors import blaming, invalid
from annotation.api.parsing import check_parts
from annotation.api.responses import paged
from annotation.api.shapes import Body, File, Page, Reply, documented_as
from annotation.competitions import data, organizing, teams
from annotation.competitions.definition import CompetitionDefinition, from_preset
from annotation.models import Role
from annotation.models.competitions import Competition, Phase, Team

SomeSettings = Annotated[dict[str, Any], documented_as(CompetitionDefinition, partial=True)]


class NewCompetition(Body):
    preset: Literal["bea2023", "quales"] | None = Field(None, description="It supplies the metrics and the rule.")
    definition: SomeSettings


class CompetitionChanges(RootModel[SomeSettings]):
    pass


class CompetitionSource(Body):
    dataset_id: int = Field(ge=1, lt=2**63)


class CompetitionUpload(Body):
    file: File


class TeamChange(Body):
    excluded: bool


class TeamMemberInfo(Reply):
    id: int = Field(description="Of the registration.")
    username: str
    email: str
    accepted_at: datetime = Field(description="When they last accepted the terms.")


class TeamInfo(Reply):
    id: int
    name: str
    excluded: bool
    submitted: int
    members: list[TeamMemberInfo] | None = Field(description="Null for a viewer.")


class CompetitionView(ProjectView):
    """For paths with `competition_id`, and perhaps `phase_id`."""

    tag = "Competitions"
    competition: Competition
    phase: Phase

    def find(self, arguments: dict[str, Any]) -> None:
        super().find(arguments)
        self.competition = get_object_or_404(self.project.competitions, pk=arguments.pop("competition_id"))
        if "phase_id" in arguments:
            self.phase = get_object_or_404(self.competition.phases, pk=arguments.pop("phase_id"))

    def team_info(self, team: Team) -> TeamInfo:
        members = [vars(each.user) | vars(each) for each in team.members.all()] if self.may_edit else None
        return TeamInfo.model_validate(vars(team) | {"members": members})


class Competitions(ProjectView):
    tag = "Competitions"

    @operation("list_competitions", Role.VIEWER, returns=Page[CompetitionInfo])
    def get(self, request: Request) -> Response:
        """List a project's competitions."""
        return paged(request, shapes.with_parts(self.project.competitions.order_by("-pk")), shapes.competition_info)

    @operation("create_competition", Role.EDITOR, body=NewCompetition, returns=CompetitionInfo, status=201)
    def post(self, request: Request, body: NewCompetition) -> CompetitionInfo:
        """Make a draft competition.

        It needs a `slug`, and `metrics` unless there is a preset.
        """
        return shapes.fresh_competition_info(organizing.create(self.project, from_preset(body.preset, body.definition)))


class FromDataset(ProjectView):
    tag = "Competitions"

    @operation("competition_from_dataset", Role.EDITOR, body=CompetitionSource, returns=CompetitionInfo, status=201)
    def post(self, request: Request, body: CompetitionSource) -> CompetitionInfo:
        """Make a draft competition whose one phase has a copy of a data set."""
        dataset = self.project.datasets.filter(listed=True, pk=body.dataset_id).first()
        if dataset is None:
            raise invalid("dataset_id", "This project has no such data set.")
        with blaming("dataset_id"):
            return shapes.fresh_competition_info(organizing.create_from_dataset(dataset))


class OneCompetition(CompetitionView):
    @operation("get_competition", Role.VIEWER, returns=CompetitionInfo)
    def get(self, request: Request) -> CompetitionInfo:
        """Read a competition."""
        return shapes.fresh_competition_info(self.competition)

    @operation("update_competition", Role.EDITOR, body=CompetitionChanges, returns=CompetitionInfo)
    def patch(self, request: Request, body: CompetitionChanges) -> CompetitionInfo:
        """Change some of a competition's settings.

        Where a metric is added or its options change, every submission is scored by it afresh.
        """
        organizing.update(self.competition, body.root)
        return shapes.fresh_competition_info(self.competition)

    @operation("delete_competition", Role.EDITOR)
    def delete(self, request: Request) -> None:
        """Delete a competition to which no team has submitted."""
        organizing.delete(self.competition)


class Publication(CompetitionView):
    @operation("publish_competition", Role.EDITOR, returns=CompetitionInfo)
    def post(self, request: Request) -> CompetitionInfo:
        """Let anyone see a competition and register."""
        organizing.publish(self.competition, True)
        return shapes.fresh_competition_info(self.competition)


class Unpublication(CompetitionView):
    @operation("unpublish_competition", Role.EDITOR, returns=CompetitionInfo)
    def post(self, request: Request) -> CompetitionInfo:
        """Let only the project's members see a competition."""
        organizing.publish(self.competition, False)
        return shapes.fresh_competition_info(self.competition)


class TrainingFiles(CompetitionView):
    parser_classes = (MultiPartParser,)

    @operation("add_training_data", Role.EDITOR, parts=CompetitionUpload, returns=EntrantFileInfo, status=201)
    def post(self, request: Request) -> EntrantFileInfo:
        """Offer entrants a file with its references.

        It is refused if it shares an item with a phase.
        """
        check_parts(request, "file")
        file = shapes.one_file(request)
        with blaming("file"):
            return EntrantFileInfo.model_validate(data.add_training_file(self.competition, file))


class TrainingFile(CompetitionView):
    @operation("remove_training_data", Role.EDITOR)
    def delete(self, request: Request, download_id: int) -> None:
        """Stop offering a training file."""
        data.remove_training_file(get_object_or_404(self.competition.files, pk=download_id))


class Teams(CompetitionView):
    @operation("list_teams", Role.VIEWER, returns=Page[TeamInfo])
    def get(self, request: Request) -> Response:
        """List a competition's teams."""
        return paged(request, teams.with_members(self.competition), self.team_info)


class OneTeam(CompetitionView):
    @operation("exclude_team", Role.EDITOR, body=TeamChange, returns=TeamInfo)
    def patch(self, request: Request, team_id: int, body: TeamChange) -> TeamInfo:
        """Exclude a team from the boards and from submitting, or reinstate it."""
        team = get_object_or_404(teams.with_members(self.competition), pk=team_id)
        teams.exclude(team, body.excluded)
        return self.team_info(team)


class TeamMember(CompetitionView):
    @operation("remove_team_member", Role.EDITOR)
    def delete(self, request: Request, registration_id: int) -> None:
        """Take a person out of their team, so that they can register again."""
        teams.remove_member(get_object_or_404(self.competition.registrations, pk=registration_id))
