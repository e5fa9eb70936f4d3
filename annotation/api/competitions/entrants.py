"""What entrants do, with the token of any account. The account itself is made on a competition's page."""

from typing import Any

from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from pydantic import Field
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import OrganizerView, operation
from annotation.api.competitions import shapes
from annotation.api.competitions.shapes import BoardInfo, CompetitionInfo, SubmissionInfo
from annotation.api.errors import Error, invalid
from annotation.api.parsing import check_parts
from annotation.api.responses import paged
from annotation.api.shapes import Body, File, Page, Reply
from annotation.competitions import access, boards, jobs, submissions, teams
from annotation.competitions.definition import definition_of
from annotation.models import Role
from annotation.models.competitions import Competition, Phase, Registration, Submission
from annotation.web.downloads import download


class NewRegistration(Body):
    accepts_terms: bool = False
    team_name: str = Field("", description="To start a team.")
    team_code: str = Field("", description="To join one.")


class OwnTeamInfo(Reply):
    name: str
    code: str = Field(description="Whoever registers with it joins the team.")
    members: list[str]
    excluded: bool
    terms_accepted: bool
    attempts_left: dict[str, int | None] = Field(description="By the phase's id. Null where there is no cap.")


class NewSubmission(Body):
    file: File = Field(description="The answers, bare or in a zip.")
    name: str = Field("", description="The system's name.")


def own_team_info(registration: Registration) -> OwnTeamInfo:
    competition, team = registration.competition, registration.team
    jobs.settle(competition)
    held = list(team.submissions.values_list("phase_id", "attempt"))
    return OwnTeamInfo(
        name=team.name,
        code=team.code,
        members=list(team.members.order_by("pk").values_list("user__username", flat=True)),
        excluded=team.excluded,
        terms_accepted=access.has_accepted(competition, registration),
        attempts_left={
            str(phase.pk): submissions.attempts_left(phase, (attempt for pk, attempt in held if pk == phase.pk))
            for phase in competition.phases.order_by("pk")
        },
    )


class EntrantView(OrganizerView):
    """For paths with `competition`. What a competition's rules forbid is a 403, whose code names the rule."""

    tag = "Entering competitions"
    open_to_entrants = True
    competition: Competition
    phase: Phase

    def authorize(self, needed: Role | None, arguments: dict[str, Any]) -> None:
        if "competition" in arguments:
            slug = arguments.pop("competition").lower()
            self.competition = get_object_or_404(access.visible_competitions(self.user), slug=slug)
        if "phase_id" in arguments:
            self.phase = get_object_or_404(self.competition.phases, pk=arguments.pop("phase_id"))

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, access.NotAllowed):
            return Response(Error(code=exc.code, message=str(exc), problems=[]).model_dump(), 403)
        return super().handle_exception(exc)

    @property
    def registration(self) -> Registration:
        return access.registered(self.competition, self.user)

    def own(self, submission_id: int) -> Submission:
        return get_object_or_404(access.entrant(self.competition, self.user).team.submissions, pk=submission_id)


class Competitions(EntrantView):
    @operation("list_published_competitions", returns=Page[CompetitionInfo])
    def get(self, request: Request) -> Response:
        """List the published competitions."""
        return paged(request, shapes.with_parts(access.visible_competitions(None)), shapes.competition_info)


class OneCompetition(EntrantView):
    @operation("get_published_competition", returns=CompetitionInfo)
    def get(self, request: Request) -> CompetitionInfo:
        """Read a competition's description, terms, phases and files."""
        return shapes.fresh_competition_info(self.competition)


class OwnTeam(EntrantView):
    @operation("get_own_team", returns=OwnTeamInfo)
    def get(self, request: Request) -> OwnTeamInfo:
        """Read your team, and how many submissions it has left."""
        return own_team_info(self.registration)

    @operation("register_for_competition", body=NewRegistration, returns=OwnTeamInfo, status=201)
    def post(self, request: Request, body: NewRegistration) -> OwnTeamInfo:
        """Accept the terms, and start or join a team."""
        return own_team_info(teams.register(self.competition, self.user, **dict(body)))

    @operation("leave_team")
    def delete(self, request: Request) -> None:
        """Leave your team, if it hasn't submitted."""
        teams.leave(self.registration)


class Terms(EntrantView):
    @operation("accept_competition_terms", returns=OwnTeamInfo)
    def post(self, request: Request) -> OwnTeamInfo:
        """Accept the terms again, after they have changed."""
        teams.accept_terms(self.registration)
        return own_team_info(self.registration)


class Download(EntrantView):
    @operation("download_competition_data", returns=bytes)
    def get(self, request: Request, download_id: int) -> HttpResponseBase:
        """Download a phase's data, without its references, or training data."""
        file = get_object_or_404(self.competition.files, pk=download_id)
        access.check_download(self.competition, file, self.user)
        return download(file.name, file.blob.read())


class Submissions(EntrantView):
    parser_classes = (MultiPartParser,)

    @operation("list_own_submissions", returns=Page[SubmissionInfo])
    def get(self, request: Request) -> Response:
        """List your team's submissions in a phase, the latest first."""
        jobs.settle(self.competition)
        own = boards.with_scores(self.phase.submissions.filter(team=self.registration.team).order_by("-pk"))
        measures = definition_of(self.competition).measures()
        return paged(request, own, lambda submission: shapes.submission_info(submission, measures))

    @operation("submit_to_competition", parts=NewSubmission, returns=SubmissionInfo, status=202)
    def post(self, request: Request) -> SubmissionInfo:
        """Submit answers.

        Missing, duplicate and unknown ids are a 400, which uses no attempt. Read the submission until its state is
        `scored` or `failed`.
        """
        check_parts(request, "file", "name")
        if len(files := request.FILES.getlist("file")) != 1:
            raise invalid("file", "Send one file in this part.")
        file = files[0].name or "", files[0].read(submissions.MAX_BYTES + 1)
        return shapes.fresh_submission_info(
            submissions.submit(self.phase, self.user, file, request.POST.get("name", ""))
        )


class OneSubmission(EntrantView):
    @operation("get_own_submission", returns=SubmissionInfo)
    def get(self, request: Request, submission_id: int) -> SubmissionInfo:
        """Read a submission's progress, and then its scores or the reason why there are none."""
        return shapes.fresh_submission_info(get_object_or_404(self.registration.team.submissions, pk=submission_id))


class Choice(EntrantView):
    @operation("choose_submission", returns=SubmissionInfo)
    def post(self, request: Request, submission_id: int) -> SubmissionInfo:
        """Have this submission stand for your team, under the rule bea2023."""
        submissions.choose(submission := self.own(submission_id))
        return shapes.fresh_submission_info(submission)


class Retry(EntrantView):
    @operation("retry_own_submission", returns=SubmissionInfo, status=202)
    def post(self, request: Request, submission_id: int) -> SubmissionInfo:
        """Score a submission again by the metrics that gave nothing."""
        submissions.retry(submission := self.own(submission_id))
        return shapes.fresh_submission_info(submission)


class Leaderboard(EntrantView):
    @operation("get_public_leaderboard", returns=BoardInfo)
    def get(self, request: Request) -> BoardInfo:
        """Read a phase's leaderboard, unless it is hidden."""
        if not access.shows_board(self.phase):
            raise access.NotAllowed("hidden", access.why_no_board(self.phase))
        return shapes.board_info(self.phase)
