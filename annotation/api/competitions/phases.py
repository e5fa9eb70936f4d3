"""A competition's phases, with their submissions and boards, as organizers see them."""

from typing import Annotated, Any, Literal

from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from pydantic import Field, RootModel
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import operation
from annotation.api.competitions import shapes
from annotation.api.competitions.organizers import CompetitionUpload, CompetitionView
from annotation.api.competitions.shapes import BoardInfo, PhaseInfo, SubmissionInfo
from annotation.api.errors import blaming, invalid
from annotation.api.parsing import check_parts, json_part, validated
from annotation.api.responses import paged
from annotation.api.shapes import Body, File, Page, Reply, documented_as
from annotation.competitions import boards, data, exports, finals, jobs, phases, submissions
from annotation.competitions.definition import PhaseSettings, definition_of
from annotation.models import Role
from annotation.models.competitions import Phase, Submission
from annotation.web.downloads import download


class NewPhaseSettings(PhaseSettings):
    dataset_id: int | None = Field(None, ge=1, lt=2**63, description="One of the project's data sets, for no file.")
    trivial_baseline: bool = True


class NewPhase(Body):
    settings: NewPhaseSettings
    file: File = Field(default_factory=bytes, description="The gold data, with its references.")


class PhaseChanges(RootModel[Annotated[dict[str, Any], documented_as(PhaseSettings, partial=True)]]):
    pass


class OwnPhaseInfo(PhaseInfo):
    warnings: list[str] = Field(description="About the gold data.")


class BaselineSettings(Body):
    name: str = ""
    competes: bool = Field(True, description="Rank it among the teams. A constant text is never ranked.")
    text: str | None = Field(None, max_length=1000, description="Without a file: the one text for every item.")


class NewBaseline(BaselineSettings):
    file: File = Field(default_factory=bytes)


class RescoreChoice(Body):
    only_missing: bool = False


class Rescored(Reply):
    queued: int


class BoardFormat(Body):
    file_format: Literal["csv", "tex"] = "csv"


class ColumnToTest(Body):
    column: str = Field("", description="By default, the first that the order rests on.")


class BoardTest(Reply):
    system: str
    opponent: str
    difference: float
    low: float | None
    high: float | None
    items: int
    p: float | None = Field(description="Allows for the leader being the best of its team's submissions.")
    p_holm: float | None


class BoardTests(Reply):
    column: str
    tests: list[BoardTest]


class FinalistCount(Body):
    top: int = Field(finals.DEFAULT_TOP, ge=1, le=finals.MOST_FINALISTS)


class FinalistStudy(Reply):
    study_id: int
    warnings: list[str]


class ShownStudy(Body):
    study_id: int = Field(description="A launched study that was made of this phase's systems.")


def own_phase_info(phase: Phase) -> OwnPhaseInfo:
    return OwnPhaseInfo(**dict(shapes.phase_info(phase)), warnings=phase.dataset.warnings)


class Phases(CompetitionView):
    parser_classes = (MultiPartParser,)

    @operation("add_phase", Role.EDITOR, parts=NewPhase, returns=OwnPhaseInfo, status=201)
    def post(self, request: Request) -> OwnPhaseInfo:
        """Add a phase, with its gold data from a file or from a data set."""
        check_parts(request, "settings", "file")
        settings = validated(NewPhaseSettings, json_part(request, "settings"))
        if settings.dataset_id is None:
            file = shapes.one_file(request)
        elif not request.FILES and (found := self.project.datasets.filter(listed=True, pk=settings.dataset_id).first()):
            file = data.dataset_as_file(found)
        else:
            raise invalid("dataset_id", "Give either a file or the id of one of this project's data sets.")
        return own_phase_info(phases.add(self.competition, settings, file, trivial_baseline=settings.trivial_baseline))


class OnePhase(CompetitionView):
    @operation("get_phase", Role.VIEWER, returns=OwnPhaseInfo)
    def get(self, request: Request) -> OwnPhaseInfo:
        """Read a phase."""
        return own_phase_info(self.phase)

    @operation("update_phase", Role.EDITOR, body=PhaseChanges, returns=OwnPhaseInfo)
    def patch(self, request: Request, body: PhaseChanges) -> OwnPhaseInfo:
        """Change a phase's name, dates, cap or what it hides."""
        phases.update(self.phase, body.root)
        return own_phase_info(self.phase)

    @operation("delete_phase", Role.EDITOR)
    def delete(self, request: Request) -> None:
        """Delete a phase in which no team has submitted."""
        phases.delete(self.phase)


class GoldData(CompetitionView):
    parser_classes = (MultiPartParser,)

    @operation("replace_gold_data", Role.EDITOR, parts=CompetitionUpload, returns=OwnPhaseInfo)
    def post(self, request: Request) -> OwnPhaseInfo:
        """Correct a phase's gold data, and score every submission against it.

        The ids must stay the same.
        """
        check_parts(request, "file")
        file = shapes.one_file(request)
        with blaming("file"):
            phases.replace_data(self.phase, file)
        return own_phase_info(self.phase)


class Baselines(CompetitionView):
    parser_classes = (MultiPartParser,)

    @operation("add_baseline", Role.EDITOR, parts=NewBaseline, returns=SubmissionInfo, status=202)
    def post(self, request: Request) -> SubmissionInfo:
        """Add a baseline: a file of answers with a name, or one text for every item."""
        check_parts(request, *NewBaseline.model_fields)
        given = validated(BaselineSettings, request.POST.dict())
        if request.FILES:
            baseline = submissions.add_baseline(
                self.phase, shapes.one_file(request), given.name, competes=given.competes
            )
        else:
            baseline = submissions.add_constant_baseline(self.phase, given.text, given.name)
        return shapes.fresh_submission_info(baseline, for_organizer=True)


class Submissions(CompetitionView):
    @operation("list_competition_submissions", Role.VIEWER, returns=Page[SubmissionInfo])
    def get(self, request: Request) -> Response:
        """List a phase's submissions and baselines, the latest first."""
        jobs.settle(self.competition)
        rows = boards.with_scores(self.phase.submissions.order_by("-pk"))
        measures = definition_of(self.competition).measures()
        return paged(request, rows, lambda each: shapes.submission_info(each, measures, for_organizer=True))


class Rescoring(CompetitionView):
    @operation("rescore_phase", Role.EDITOR, body=RescoreChoice, returns=Rescored, status=202)
    def post(self, request: Request, body: RescoreChoice) -> Rescored:
        """Score a phase's submissions again, or only where a score is missing."""
        return Rescored(queued=submissions.rescore(self.phase, only_missing=body.only_missing))


class Leaderboard(CompetitionView):
    @operation("get_leaderboard", Role.VIEWER, returns=BoardInfo)
    def get(self, request: Request) -> BoardInfo:
        """Read a phase's leaderboard, even while it is hidden from entrants."""
        return shapes.board_info(self.phase, for_organizer=True)


class LeaderboardFile(CompetitionView):
    @operation("export_leaderboard", Role.VIEWER, query=BoardFormat, returns=bytes)
    def get(self, request: Request, query: BoardFormat) -> HttpResponseBase:
        """Download a phase's leaderboard as CSV or LaTeX."""
        return download(*exports.leaderboard_file(self.phase, query.file_format, for_organizer=True))


class PairedTests(CompetitionView):
    @operation("compare_submissions", Role.VIEWER, query=ColumnToTest, returns=BoardTests)
    def get(self, request: Request, query: ColumnToTest) -> BoardTests:
        """Test the differences between the board's best systems on a column."""
        with blaming("column"):
            column, tests = boards.compare(self.phase, query.column)
        rows = [BoardTest(system=pair[0], opponent=pair[1], **vars(test)) for pair, test in tests.items()]
        return BoardTests(column=column.key, tests=rows)


class HumanEvaluation(CompetitionView):
    @operation("send_top_systems_to_raters", Role.EDITOR, body=FinalistCount, returns=FinalistStudy, status=201)
    def post(self, request: Request, body: FinalistCount) -> FinalistStudy:
        """Make a draft pairwise study of the top systems and the teacher."""
        study, warnings = finals.send_to_raters(self.phase, body.top, self.user)
        return FinalistStudy(study_id=study.pk, warnings=warnings)


class ShownHumanEvaluation(CompetitionView):
    @operation("choose_raters_study", Role.EDITOR, body=ShownStudy, returns=BoardInfo)
    def put(self, request: Request, body: ShownStudy) -> BoardInfo:
        """Have the board show another study's ranking, in place of the first that was launched."""
        with blaming("study_id"):
            finals.choose_study(self.phase, body.study_id)
        return shapes.board_info(self.phase, for_organizer=True)


class SubmissionView(CompetitionView):
    def submission(self, submission_id: int) -> Submission:
        return get_object_or_404(Submission, phase__competition=self.competition, pk=submission_id)


class SubmittedFile(SubmissionView):
    @operation("download_submitted_file", Role.VIEWER, returns=bytes)
    def get(self, request: Request, submission_id: int) -> HttpResponseBase:
        """Download a submission as it was sent."""
        file = self.submission(submission_id).file
        return download(file.name, bytes(file.content))


class PerItem(SubmissionView):
    @operation("export_submission_items", Role.VIEWER, returns=bytes)
    def get(self, request: Request, submission_id: int) -> HttpResponseBase:
        """Download a submission's per-item values as CSV."""
        return download(*exports.per_item_file(self.submission(submission_id)))


class Retry(SubmissionView):
    @operation("retry_submission", Role.EDITOR, returns=SubmissionInfo, status=202)
    def post(self, request: Request, submission_id: int) -> SubmissionInfo:
        """Score any team's submission again by the metrics that gave nothing."""
        submissions.retry(submission := self.submission(submission_id))
        return shapes.fresh_submission_info(submission, for_organizer=True)


class Withdrawal(SubmissionView):
    @operation("withdraw_submission", Role.EDITOR, returns=SubmissionInfo)
    def post(self, request: Request, submission_id: int) -> SubmissionInfo:
        """Take a submission or a baseline off the board. A team gets its attempt back."""
        submissions.withdraw(submission := self.submission(submission_id))
        return shapes.fresh_submission_info(submission, for_organizer=True)
