"""Limits how often strangers can ask for mail or make accounts."""

from axes.helpers import get_client_ip_address
from axes.models import AccessAttempt
from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone

from annotation.tokens import new_token


def within_limits(request: HttpRequest, action: str, name: str, *, per_name: int, per_visitor: int) -> bool:
    """Count the request, unless it is one too many. `action` has no slash, so no sign-in's path is like it.

    The count is kept in axes' table, which all web processes share and which axes clears of old rows.
    """
    rows = AccessAttempt.objects.filter(path_info=action)
    rows.filter(attempt_time__lte=timezone.now() - settings.AXES_COOLOFF_TIME).delete()
    visitor = get_client_ip_address(request)
    # Written before counting, so that simultaneous requests see each other.
    row = rows.create(
        path_info=action, username=name, ip_address=visitor, user_agent=new_token(), failures_since_start=0
    )
    if rows.filter(username=name).count() > per_name or rows.filter(ip_address=visitor).count() > per_visitor:
        row.delete()
        return False
    return True


def minutes_to_wait() -> int:
    return round(settings.AXES_COOLOFF_TIME.total_seconds() / 60)
