"""Counts each caller's requests by the minute.

The counts are in a small SQLite file of their own. Every server process shares it, and counting never takes
the main database's write lock, which raters' answers wait for.
"""

import logging
import math
import sqlite3
import threading
import time

from django.conf import settings
from django.utils.crypto import salted_hmac
from rest_framework.exceptions import Throttled
from rest_framework.request import Request

from annotation.addresses import client_address
from annotation.models import Enrolment

log = logging.getLogger(__name__)
WINDOW_SECONDS = 60
SET_UP = """
    PRAGMA journal_mode=WAL;
    PRAGMA synchronous=NORMAL;
    CREATE TABLE IF NOT EXISTS requests (minute INT, caller TEXT, count INT, PRIMARY KEY (minute, caller));
"""
_thread = threading.local()


def throttle(request: Request) -> None:
    scope, caller = _caller(request)
    if wait := spend(f"{scope}:{caller}", settings.API_REQUESTS_PER_MINUTE[scope], time.time()):
        raise Throttled(wait)


def spend(caller: str, limit: int, now: float) -> int:
    """Count a request. Gives the seconds to wait if it is one too many, and otherwise 0."""
    minute, elapsed = divmod(now, WINDOW_SECONDS)
    key = (int(minute), salted_hmac("api-throttle", caller).hexdigest())  # so that no address is written down
    try:
        with _connection() as counts:
            counts.execute("DELETE FROM requests WHERE minute < ?", [minute - 1])
            counts.execute("INSERT INTO requests VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET count = count + 1", key)
            (count,) = counts.execute("SELECT count FROM requests WHERE minute = ? AND caller = ?", key).fetchone()
    except sqlite3.Error as error:
        log.warning("A request went uncounted, as %s can't be used: %s", settings.API_THROTTLE_FILE, error)
        return 0
    return math.ceil(WINDOW_SECONDS - elapsed) if count > limit else 0


def _caller(request: Request) -> tuple[str, object]:
    if isinstance(request.auth, Enrolment):
        return "participant", request.auth.token
    if request.auth:
        return "organizer", request.auth.pk
    return "stranger", client_address(request)


def _connection() -> sqlite3.Connection:
    if getattr(_thread, "file", None) != settings.API_THROTTLE_FILE:
        counts = sqlite3.connect(settings.API_THROTTLE_FILE, timeout=2, isolation_level="IMMEDIATE")
        counts.executescript(SET_UP)
        _thread.counts, _thread.file = counts, settings.API_THROTTLE_FILE
    return _thread.counts
