"""Replies that are more than one document: pages of a list, and files."""

from collections.abc import Callable, Iterable
from typing import Any

from django.http import HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.utils.http import content_disposition_header
from pydantic import BaseModel
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.reports import CONTENT_TYPES
from annotation.streams import Pieces, streamed


class Pagination(PageNumberPagination):
    page_size = 50
    max_page_size = 200
    page_size_query_param = "page_size"


def paged(
    request: Request, rows: Any, shape: Callable[[Any], BaseModel], load: Callable[[list[Any]], Iterable[Any]] = list
) -> Response:
    """One page of an ordered queryset or of a list. Where that has only ids, `load` fetches the page's rows."""
    pagination = Pagination()
    page: list[Any] = pagination.paginate_queryset(rows, request) or []
    return pagination.get_paginated_response([shape(row).model_dump(mode="json") for row in load(page)])


def download(name: str, content: bytes | Pieces) -> HttpResponseBase:
    headers = {
        "Content-Type": CONTENT_TYPES.get(name.rpartition(".")[2], "application/octet-stream"),
        "Content-Disposition": content_disposition_header(True, name) or "",
    }
    if isinstance(content, bytes):
        return HttpResponse(content, headers=headers)
    return StreamingHttpResponse(streamed(content), headers=headers)
