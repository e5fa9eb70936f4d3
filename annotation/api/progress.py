"""How a study is going, its background jobs and its log."""

from datetime import datetime

from django.shortcuts import get_object_or_404
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import models
from annotation.api.base import StudyView, operation
from annotation.api.responses import paged
from annotation.api.shapes import Page, Reply
from annotation.models import Role
from annotation.results import monitoring


class ProgressInfo(Reply):
    """Counts are of judgments: one rater's answer to one regular task."""

    needed: int
    done: int
    in_hand: int
    late: int = Field(description="Answered after the slot went to someone else: payable, but not analysed.")
    excluded: int
    interrupted: int = Field(description="Given up because the model failed: payable, and done again by someone else.")
    active_raters: int
    stages: dict[str, int] = Field(description="Participants at each `Stage` that has any.")
    median_task_seconds: float | None
    median_session_seconds: float | None
    hourly_pay: float | None
    underpaid: bool


class JobInfo(Reply):
    id: int
    name: str = Field(examples=["report", "rehearse"])
    state: str = Field(json_schema_extra={"enum": [*models.Job.State.values]})
    progress: float = Field(description="From 0 to 1.")
    error: str
    created_at: datetime


class EventInfo(Reply):
    created_at: datetime
    actor: str | None = Field(description="A username. Null where Juryroom or the command line acted.")
    action: str
    rater: str | None
    detail: str


def event_info(event: models.Event) -> EventInfo:
    return EventInfo(
        created_at=event.created_at,
        actor=event.actor.username if event.actor else None,
        action=event.action,
        rater=event.rater or None,
        detail=event.detail,
    )


class Progress(StudyView):
    tag = "Progress"

    @operation("get_progress", Role.VIEWER, returns=ProgressInfo)
    def get(self, request: Request) -> ProgressInfo:
        """Read the dashboard's figures."""
        return ProgressInfo.model_validate(monitoring.progress(self.study))


class Jobs(StudyView):
    tag = "Progress"

    @operation("list_jobs", Role.VIEWER, returns=Page[JobInfo])
    def get(self, request: Request) -> Response:
        """List a study's background jobs, newest first."""
        return paged(request, self.study.jobs.order_by("-pk"), JobInfo.model_validate)


class Job(StudyView):
    tag = "Progress"

    @operation("get_job", Role.VIEWER, returns=JobInfo)
    def get(self, request: Request, job_id: int) -> JobInfo:
        """Read a job."""
        return JobInfo.model_validate(get_object_or_404(self.study.jobs, pk=job_id))


class Log(StudyView):
    tag = "Progress"

    @operation("list_events", Role.VIEWER, returns=Page[EventInfo])
    def get(self, request: Request) -> Response:
        """Read a study's log, newest first."""
        return paged(request, self.study.events.select_related("actor").order_by("-pk"), event_info)
