"""Gives every refusal one shape."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pydantic
from django.core.exceptions import PermissionDenied, SuspiciousOperation
from django.http import Http404, HttpResponse, JsonResponse, UnreadablePostError
from rest_framework import exceptions
from rest_framework.response import Response

from annotation.api.shapes import Reply
from annotation.errors import DefinitionError, SettingPath
from annotation.web.request_limits import RequestRefused, unreadable
from annotation.work.answers import InvalidAnswer
from annotation.work.enrolment import Refused
from scoring.errors import InputError

CODES = {
    400: "invalid",
    401: "not_authenticated",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    413: "too_large",
    414: "address_too_long",
    415: "unsupported_media_type",
    429: "throttled",
    500: "server_error",
    503: "unavailable",
}


class Problem(Reply):
    field: str | None = pydantic.Field(
        description="The key or setting at fault, such as `systems.0`, with lists counted from 0. Null if no one is."
    )
    message: str


class Error(Reply):
    code: str = pydantic.Field(description=f"One of {', '.join(CODES.values())}; or a participant's `Refusal`.")
    message: str
    problems: list[Problem] = pydantic.Field(description="At least one when the code is `invalid`; otherwise empty.")


def invalid(field: str, message: str) -> DefinitionError:
    """The error to raise for a 400 that names a field."""
    return DefinitionError([((field,), message)])


@contextmanager
def blaming(field: str) -> Iterator[None]:
    """For an action that can only object to one field, and doesn't know what the API calls it."""
    try:
        yield
    except InputError as error:
        raise invalid(field, str(error)) from error


def handle(error: Exception, context: dict[str, Any]) -> HttpResponse | None:
    """None leaves an error that nobody expected to Django, which logs it."""
    if isinstance(error, SuspiciousOperation | UnreadablePostError):
        error = unreadable(error)
    if isinstance(error, RequestRefused):
        return refusal_reply(error)
    if problems := [Problem(field=".".join(map(str, path)) or None, message=text) for path, text in _problems(error)]:
        lines = [f"{each.field}: {each.message}" if each.field else each.message for each in problems]
        return _reply(400, "\n".join(lines), problems=problems)
    if isinstance(error, Refused):
        return _reply(403, "You can't take part now. The code says why.", code=error.reason)
    if isinstance(error, Http404):
        return _reply(404, "There is no such thing, or it belongs to a project that you are not in.")
    if isinstance(error, PermissionDenied):
        return _reply(403, str(error))
    if not isinstance(error, exceptions.APIException):
        return None
    response = _reply(error.status_code, str(error.detail))
    if scheme := getattr(error, "auth_header", None):
        response["WWW-Authenticate"] = scheme
    return response


def refusal_reply(refused: RequestRefused) -> HttpResponse:
    """Needs no view to render it."""
    problems = [Problem(field=None, message=str(refused))] if refused.status == 400 else []
    error = Error(code=CODES[refused.status], message=str(refused), problems=problems)
    headers = {"Retry-After": refused.wait} if refused.wait else {}
    return JsonResponse(error.model_dump(), status=refused.status, headers=headers)


def _reply(status: int, message: str, code: str = "", problems: list[Problem] | None = None) -> Response:
    error = Error(code=code or CODES.get(status, "error"), message=message, problems=problems or [])
    return Response(error.model_dump(), status)


def _problems(error: Exception) -> Iterator[tuple[SettingPath, str]]:
    if isinstance(error, DefinitionError):
        yield from error.problems
    elif isinstance(error, InputError | exceptions.ParseError):
        yield (), str(error)
    elif isinstance(error, InvalidAnswer):
        yield from ((("answer", name), str(text)) for name, texts in error.form.errors.items() for text in texts)
