"""Sends the links that reset a password or confirm an address, and limits how often."""

import logging
from concurrent.futures import ThreadPoolExecutor

from django.conf import settings
from django.http import HttpRequest

from annotation.accounts import try_to_mail
from frontend.accounts.limits import minutes_to_wait, within_limits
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
    """Raises InputError when too many links were asked for, whether or not the address has an account."""
    if not within_limits(request, "mail", address.lower(), per_name=LINKS_PER_ADDRESS, per_visitor=LINKS_PER_VISITOR):
        raise InputError(f"Too many links were asked for. Use one that you have, or wait {minutes_to_wait()} minutes.")
