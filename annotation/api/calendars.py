"""Calendar agents: the playground, and parsers' runs over benchmark dialogues."""

from datetime import datetime
from typing import Any, Literal

from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import include, path
from pydantic import Field, NaiveDatetime
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import ProjectView, operation
from annotation.api.errors import invalid
from annotation.api.parsing import check_parts, json_part, uploads, validated
from annotation.api.responses import paged
from annotation.api.shapes import Body, File, Page, Reply
from annotation.calendars import benchmarks, playground
from annotation.calendars.conversations import start_of, turns_in
from annotation.models import Conversation, Role, Turn
from annotation.models.calendars import ParserRun
from annotation.systems import turns
from annotation.systems.turns import Wait
from annotation.web.downloads import download
from scoring.dataflow.calendars import Calendar, Moment
from scoring.dataflow.conversation import Execution, Problem
from scoring.dataflow.evaluation import Operation, Side, TurnResult
from scoring.dataflow.report import Report

TAG = "Calendar agents"
PARSER = "The name of one of the project's parsers. Empty for the rule-based baseline."


# OpenAPI has one name for each schema, and the engine's Problem and Side are taken there.
class ProgramProblem(Problem):
    pass


class ProgramExecution(Execution):
    error: ProgramProblem | None = None


class ScoredSide(Side):
    error: ProgramProblem | None = None


class ScoredTurnInfo(TurnResult):
    reference: ScoredSide
    prediction: ScoredSide


class NewCalendarConversation(Body):
    parser: str = Field("", description=PARSER)
    now: NaiveDatetime | None = Field(
        None, description="The agent's clock, which stands still. By default the present."
    )
    calendar: Calendar | None = Field(None, description="By default a few sample events.")


class NewCalendarTurn(Body):
    utterance: str = ""
    program: str | None = Field(None, description="If given, it runs at once and the parser isn't asked.")
    number: int | None = Field(None, ge=0, description="The turn that this is meant to be. A repeat then adds nothing.")


class EditedProgram(Body):
    program: str


class CalendarConversationInfo(Reply):
    id: int
    parser: str
    created_at: datetime


class CalendarTurnInfo(Reply):
    utterance: str
    state: Literal["waiting", "answered", "failed"]
    error: str = Field(description="Why the parser gave no program.")
    model_seconds: float | None = Field(description="Null for a program that was written by hand.")
    execution: ProgramExecution | None


class CalendarConversationDetail(CalendarConversationInfo):
    now: Moment
    initial_calendar: Calendar
    turns: list[CalendarTurnInfo]
    wait: Wait = Field(description="While this is `waiting`, ask again.")


class ParserRunSettings(Body):
    parser: str = Field("", description=PARSER)
    limit: int | None = Field(None, ge=1, le=10**9, description="Use only the first so many dialogues.")
    dfee_categories: bool = Field(False, description="Classify operations by DFEE's rule.")


class NewParserRun(Body):
    dialogues: list[File] = Field(description="JSON Lines or DFEE's Markdown.")
    programs: File = Field(default_factory=bytes, description="Programs to score, in place of asking a parser.")
    settings: ParserRunSettings = ParserRunSettings()


class ParserRunInfo(Reply):
    id: int
    name: str = Field(description="The parser's, or that of the file of programs.")
    source: str
    state: Literal["queued", "running", "done", "failed"]
    error: str
    size: int = Field(description="In dialogues.")
    done: int
    warnings: list[str]
    report: Report | None
    created_at: datetime


class WhichScoredTurns(Body):
    wrong: bool = Field(False, description="Only those that fail execution accuracy.")
    operation: Operation | None = None


def info(conversation: Conversation) -> CalendarConversationInfo:
    parser = conversation.system.name
    return CalendarConversationInfo(id=conversation.pk, parser=parser, created_at=conversation.created_at)


def turn_info(turn: Turn) -> CalendarTurnInfo:
    own = {key: getattr(turn, key) for key in ("state", "error", "model_seconds")}
    execution = turn.executed.execution if turn.state == Turn.State.ANSWERED else None
    return CalendarTurnInfo.model_validate({"utterance": turn.question, "execution": execution, **own})


def detail(conversation: Conversation) -> CalendarConversationDetail:
    said, start = turns_in(conversation), start_of(conversation)
    return CalendarConversationDetail(
        **dict(info(conversation)),
        now=start.now,
        initial_calendar=start.calendar,
        turns=list(map(turn_info, said)),
        wait=turns.wait_for(said[-1] if said else None),
    )


class Conversations(ProjectView):
    tag = TAG

    @operation("list_calendar_conversations", Role.VIEWER, returns=Page[CalendarConversationInfo])
    def get(self, request: Request) -> Response:
        """List the conversations in the project's playground."""
        return paged(request, playground.conversations_in(self.project), info)

    @operation(
        "start_calendar_conversation",
        Role.EDITOR,
        body=NewCalendarConversation,
        returns=CalendarConversationDetail,
        status=201,
    )
    def post(self, request: Request, body: NewCalendarConversation) -> CalendarConversationDetail:
        """Start a conversation, with a calendar of its own."""
        return detail(playground.start(self.project, self.user, body.parser, body.now, body.calendar))


class ConversationView(ProjectView):
    tag = TAG
    conversation: Conversation

    def authorize(self, needed: Role | None, arguments: dict[str, Any]) -> None:
        super().authorize(needed, arguments)
        own = playground.conversations_in(self.project)
        self.conversation = get_object_or_404(own, pk=arguments.pop("conversation_id"))


class OneConversation(ConversationView):
    @operation("get_calendar_conversation", Role.VIEWER, returns=CalendarConversationDetail)
    def get(self, request: Request) -> CalendarConversationDetail:
        """Read each turn's program, reply, graph and calendar."""
        return detail(self.conversation)

    @operation("delete_calendar_conversation", Role.EDITOR)
    def delete(self, request: Request) -> None:
        """Delete a conversation."""
        self.conversation.delete()


class Turns(ConversationView):
    @operation("add_calendar_turn", Role.EDITOR, body=NewCalendarTurn, returns=CalendarConversationDetail, status=202)
    def post(self, request: Request, body: NewCalendarTurn) -> CalendarConversationDetail:
        """Send the next message, or run a program."""
        playground.add_turn(self.conversation, body.utterance, body.program, body.number)
        return detail(self.conversation)


class Program(ConversationView):
    @operation("rerun_calendar_turn", Role.EDITOR, body=EditedProgram, returns=CalendarConversationDetail)
    def put(self, request: Request, turn_number: int, body: EditedProgram) -> CalendarConversationDetail:
        """Run another program in place of a turn's.

        Turns count from 0. The later ones are deleted.
        """
        playground.rerun(self.conversation, turn_number, body.program)
        return detail(self.conversation)


class Retry(ConversationView):
    @operation("retry_calendar_turn", Role.EDITOR, returns=CalendarConversationDetail, status=202)
    def post(self, request: Request) -> CalendarConversationDetail:
        """Ask the parser again, if it failed or is slow."""
        playground.retry(self.conversation)
        return detail(self.conversation)


class DialogueFile(ConversationView):
    @operation("download_calendar_dialogue", Role.VIEWER, returns=bytes)
    def get(self, request: Request) -> HttpResponseBase:
        """Download the conversation as a benchmark dialogue."""
        return download(*playground.dialogue_file(self.conversation))


class Runs(ProjectView):
    tag = TAG
    parser_classes = (MultiPartParser,)

    @operation("list_parser_runs", Role.VIEWER, returns=Page[ParserRunInfo])
    def get(self, request: Request) -> Response:
        """List the project's benchmark runs."""
        return paged(request, benchmarks.runs_in(self.project), ParserRunInfo.model_validate)

    @operation("start_parser_run", Role.EDITOR, parts=NewParserRun, returns=ParserRunInfo, status=202)
    def post(self, request: Request) -> ParserRunInfo:
        """Score a parser, or a file of programs, on benchmark dialogues."""
        check_parts(request, *NewParserRun.model_fields)
        wanted = validated(ParserRunSettings, json_part(request, "settings") if "settings" in request.data else {})
        if len(programs := uploads(request, "programs")) > 1:
            raise invalid("programs", "Send one file at most.")
        files = uploads(request, "dialogues")
        run = benchmarks.start(self.project, files, programs=next(iter(programs), None), **dict(wanted))
        return ParserRunInfo.model_validate(run)


class RunView(ProjectView):
    tag = TAG
    run: ParserRun

    def authorize(self, needed: Role | None, arguments: dict[str, Any]) -> None:
        super().authorize(needed, arguments)
        self.run = get_object_or_404(benchmarks.runs_in(self.project), pk=arguments.pop("parser_run_id"))


class OneRun(RunView):
    @operation("get_parser_run", Role.VIEWER, returns=ParserRunInfo)
    def get(self, request: Request) -> ParserRunInfo:
        """Read a run's progress, and its scores once it is done."""
        return ParserRunInfo.model_validate(self.run)

    @operation("delete_parser_run", Role.EDITOR)
    def delete(self, request: Request) -> None:
        """Delete a run with its turns."""
        benchmarks.delete(self.run)


class Stop(RunView):
    @operation("stop_parser_run", Role.EDITOR, returns=ParserRunInfo)
    def post(self, request: Request) -> ParserRunInfo:
        """Stop a run. The dialogues that it has scored are kept."""
        benchmarks.stop(self.run)
        return ParserRunInfo.model_validate(benchmarks.runs_in(self.project).get(pk=self.run.pk))


class Resume(RunView):
    @operation("resume_parser_run", Role.EDITOR, returns=ParserRunInfo, status=202)
    def post(self, request: Request) -> ParserRunInfo:
        """Go on with a run that failed or was stopped."""
        return ParserRunInfo.model_validate(benchmarks.resume(self.run))


class ScoredTurns(RunView):
    @operation("list_scored_turns", Role.VIEWER, query=WhichScoredTurns, returns=Page[ScoredTurnInfo])
    def get(self, request: Request, query: WhichScoredTurns) -> Response:
        """List a run's turns, each with the reference's and the prediction's program, reply and calendar change."""
        found = benchmarks.turns_of(self.run, only_wrong=query.wrong, operation=query.operation or "")
        return paged(request, found, lambda turn: ScoredTurnInfo.model_validate(turn.result))


conversation = [
    path("", OneConversation.as_view()),
    path("turns/", Turns.as_view()),
    path("turns/<int:turn_number>/program/", Program.as_view()),
    path("retry/", Retry.as_view()),
    path("dialogue.jsonl", DialogueFile.as_view()),
]
run = [
    path("", OneRun.as_view()),
    path("stop/", Stop.as_view()),
    path("resume/", Resume.as_view()),
    path("turns/", ScoredTurns.as_view()),
]
urlpatterns = [
    path("projects/<int:project_id>/calendars/conversations/", Conversations.as_view()),
    path("projects/<int:project_id>/calendars/conversations/<int:conversation_id>/", include(conversation)),
    path("projects/<int:project_id>/calendars/runs/", Runs.as_view()),
    path("projects/<int:project_id>/calendars/runs/<int:parser_run_id>/", include(run)),
]
