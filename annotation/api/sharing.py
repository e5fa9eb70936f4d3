"""A study's report as one download, and the public link to its results."""

from datetime import datetime

from django.http import Http404
from django.http.response import HttpResponseBase
from django.urls import path
from pydantic import Field
from rest_framework.request import Request

from annotation.api.base import StudyView, operation
from annotation.api.progress import JobInfo
from annotation.api.shapes import Reply
from annotation.jobs import queue
from annotation.models import Role
from annotation.results.report import actions
from annotation.web.downloads import download


class PackedReport(Reply):
    created_at: datetime
    judgments: int
    outdated: bool = Field(description="Another version of Juryroom made it. Make it again for today's numbers.")


class ReportStatus(Reply):
    job: JobInfo | None = Field(description="The latest job that was asked to make it.")
    report: PackedReport | None = Field(description="Null until one is made, and again once the study has changed.")


class PublicLink(Reply):
    link: str | None = Field(description="Null unless the results are published.")


class Report(StudyView):
    tag = "Results"

    @operation("get_report", Role.VIEWER, returns=ReportStatus)
    def get(self, request: Request) -> ReportStatus:
        """See whether the report is ready to download."""
        return ReportStatus.model_validate(
            {"job": queue.latest(self.study, "bundle"), "report": actions.stored_bundle(self.study)}
        )

    @operation("make_report", Role.VIEWER, returns=JobInfo, status=202)
    def post(self, request: Request) -> JobInfo:
        """Queue the making of the report, from the judgments so far."""
        return JobInfo.model_validate(actions.request_bundle(self.study))


class ReportZip(StudyView):
    tag = "Results"

    @operation("download_report", Role.VIEWER, returns=bytes)
    def get(self, request: Request) -> HttpResponseBase:
        """Download the report: a web page, figures, tables, methods, raw data and the study file."""
        if (bundle := actions.stored_bundle(self.study)) is None:
            raise Http404
        return download(actions.bundle_name(self.study, bundle), bytes(bundle.content))


class Publication(StudyView):
    tag = "Results"

    @operation("get_results_link", Role.EDITOR, returns=PublicLink)
    def get(self, request: Request) -> PublicLink:
        """Read the public link to the results."""
        publication = actions.publication_of(self.study)
        return PublicLink(link=publication.link if publication else None)

    @operation("publish_results", Role.EDITOR, returns=PublicLink)
    def post(self, request: Request) -> PublicLink:
        """Let anyone with the link read the results. A study has one such link at a time."""
        return PublicLink(link=actions.publish(self.study, self.user).link)

    @operation("revoke_results_link", Role.EDITOR)
    def delete(self, request: Request) -> None:
        """Revoke the link for good."""
        actions.revoke(self.study, self.user)


urlpatterns = [
    path("studies/<int:study_id>/report/", Report.as_view()),
    path("studies/<int:study_id>/report.zip", ReportZip.as_view()),
    path("studies/<int:study_id>/results-link/", Publication.as_view()),
]
