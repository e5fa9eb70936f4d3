"""For the few forms that are answered with a secret and not with a redirect, so that a reload sends them again."""

from django.http import HttpRequest
from django.utils.crypto import salted_hmac

KEY = "sent_forms"
REMEMBERED = 20


def is_repeat(request: HttpRequest) -> bool:
    return "csrfmiddlewaretoken" in request.POST and _digest(request) in request.session.get(KEY, [])


def remember(request: HttpRequest) -> None:
    request.session[KEY] = [_digest(request), *request.session.get(KEY, [])][:REMEMBERED]


def _digest(request: HttpRequest) -> str:
    """Each showing of a page has a CSRF token of its own, so the same form filled in afresh is no repeat."""
    return salted_hmac(KEY, f"{request.path}?{request.POST.urlencode()}").hexdigest()
