"""Sends the links that reset a password or confirm an address, and limits how often."""

import logging
from concurrent.futures import ThreadPoolExecutor

from axes.helpers import get_client_ip_address
from axes.models import AccessAttempt
from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone

from annotation.accounts import try_to_mail
from annotation.tokens import new_token
from scoring.errors import InputError

logger = logging.getLogger(__name__)

LINKS_PER_ADDRESS = 3
LINKS_PER_VISITOR = 20
# Mail leaves after the page has answered, or the wait for the mail server would show who has an account.
outgoing = ThreadPoolExecutor(max_workers=1, thread_name_prefix="mail")


def send(address: str, subject: str, text: str) -> None:
    if settings.SENDS_EMAIL:
        outgoing.submit(try_to_mail, address, subject, text)
    else:
        logger.warning("No mail server is set up. Pass this on to %s only:\n%s", address, text)


def count_request(request: HttpRequest, address: str) -> None:
    """Raises InputError when too many links were asked for, whether or not the address has an account.

    The count is kept in axes' table, which all web processes share and which axes clears of old rows.
    """
    rows = AccessAttempt.objects.filter(path_info="mail")  # no sign-in has a path without a slash
    rows.filter(attempt_time__lte=timezone.now() - settings.AXES_COOLOFF_TIME).delete()
    address, visitor = address.lower(), get_client_ip_address(request)
    # Written before counting, so that simultaneous requests see each other.
    row = rows.create(
        path_info="mail", username=address, ip_address=visitor, user_agent=new_token(), failures_since_start=0
    )
    if (
        rows.filter(username=address).count() > LINKS_PER_ADDRESS
        or rows.filter(ip_address=visitor).count() > LINKS_PER_VISITOR
    ):
        row.delete()
        minutes = settings.AXES_COOLOFF_TIME.total_seconds() / 60
        raise InputError(f"Too many links were asked for. Use one that you have, or wait {minutes:.0f} minutes.")
