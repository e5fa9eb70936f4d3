"""Replies that are one page of a list."""

from collections.abc import Callable, Iterable
from typing import Any

from pydantic import BaseModel
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request
from rest_framework.response import Response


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
