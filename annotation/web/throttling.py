"""Counts each caller's requests by the minute, for the pages and the API alike.

The counts are in a small SQLite file of their own. Every server process shares it, and counting never takes
the main database's write lock, which raters' answers wait for.
"""

import hashlib
import hmac
import logging
import math
import sqlite3
import threading
import time

from django.conf import settings

log = logging.getLogger(__name__)
WINDOW_SECONDS = 60
SET_UP = """
    PRAGMA journal_mode=WAL;
    PRAGMA synchronous=NORMAL;
    CREATE TABLE IF NOT EXISTS counts (minute INT, caller BLOB, count INT, PRIMARY KEY (minute, caller)) WITHOUT ROWID;
"""
# One statement, so that the file's lock is never held while a thread waits for the interpreter.
COUNT = "INSERT INTO counts VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET count = count + 1 WHERE count < ?"
_thread = threading.local()


def spend(caller: str, limit: int) -> int:
    """Count a request. Gives the seconds to wait if it is one too many, and otherwise 0."""
    minute, elapsed = divmod(time.time(), WINDOW_SECONDS)
    try:
        counted = _counts(minute).execute(COUNT, [minute, _digest(caller), limit]).rowcount
    except sqlite3.Error as error:
        if getattr(_thread, "warned", None) != (settings.THROTTLE_FILE, minute):
            _thread.warned = (settings.THROTTLE_FILE, minute)
            log.warning("Requests go uncounted, as %s can't be used: %s", settings.THROTTLE_FILE, error)
        return 0
    return 0 if counted else math.ceil(WINDOW_SECONDS - elapsed)


def is_counted(caller: str) -> bool:
    """Whether they have already sent a request in this minute."""
    minute = time.time() // WINDOW_SECONDS
    try:
        found = _counts(minute).execute(
            "SELECT 1 FROM counts WHERE (minute, caller) = (?, ?)", [minute, _digest(caller)]
        )
        return bool(found.fetchall())
    except sqlite3.Error:
        return False


def _digest(caller: str) -> bytes:
    """So that no address or token is written down."""
    return hmac.digest(settings.SECRET_KEY.encode(), f"throttle:{caller}".encode(), hashlib.sha256)


def _counts(minute: float) -> sqlite3.Connection:
    if getattr(_thread, "file", None) != settings.THROTTLE_FILE:
        counts = sqlite3.connect(settings.THROTTLE_FILE, timeout=0.5, isolation_level=None)
        counts.executescript(SET_UP)
        _thread.counts, _thread.file, _thread.minute = counts, settings.THROTTLE_FILE, None
    if _thread.minute != minute:
        _thread.counts.execute("DELETE FROM counts WHERE minute < ?", [minute - 1])
        _thread.minute = minute
    return _thread.counts
