"""What the organizer's views share."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header

from annotation.kinds import definition_of, kind_of, summary_of
from annotation.models import ReportFile, Study
from annotation.reports import CONTENT_TYPES, download_name
from annotation.streams import Pieces, streamed

PAGE_SIZE = 50


def study_template(request: HttpRequest, study: Study, name: str, status: int = 200, **context: Any) -> HttpResponse:
    """`name` is a template in `organizers/`, or has its own folder in front."""
    shared = {
        "study": study,
        "kind": kind_of(study),
        "definition": definition_of(study),
        "summary": summary_of(study),
        "kind_templates": f"kinds/{study.kind}",
    }
    return render(
        request, f"{name}.html" if "/" in name else f"organizers/{name}.html", shared | context, status=status
    )


def paged(request: HttpRequest, rows: Any) -> Page:
    return Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))


def download(name: str, content: bytes | Pieces, attachment: bool = True) -> HttpResponse | StreamingHttpResponse:
    headers = {
        "Content-Type": CONTENT_TYPES.get(name.rpartition(".")[2], "application/octet-stream"),
        "Content-Disposition": content_disposition_header(attachment, name) or "",
        # Matplotlib styles its SVG inline. Nothing else in a downloaded file may run or load.
        "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:",
    }
    if isinstance(content, bytes):
        return HttpResponse(content, headers=headers)
    return StreamingHttpResponse(streamed(content), headers=headers)


def result_download(
    request: HttpRequest, study: Study, files: QuerySet[ReportFile], name: str
) -> HttpResponse | StreamingHttpResponse:
    file = get_object_or_404(files, report__study=study, name=name.replace("\0", ""))
    return download(download_name(study, file.name), bytes(file.content), attachment="inline" not in request.GET)
