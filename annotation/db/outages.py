"""Tells a database that is down, locked or full, which waiting mends, from a fault in the code."""

import errno
import logging
import sqlite3

from django import db

RETRY_SECONDS = 5
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_SQLITE_OUTAGES = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_PROTOCOL,
    sqlite3.SQLITE_READONLY,
)
# Starts of PostgreSQL's codes: no connection, read-only, deadlock, no room, lock time-out, shut down, disk error.
_POSTGRESQL_OUTAGES = ("08", "25006", "40", "53", "55P03", "57", "58")


def is_outage(error: BaseException | None) -> bool:
    if isinstance(error, OSError):
        return error.errno in _NO_ROOM
    if not isinstance(error, db.Error):
        return False
    if code := getattr(error.__cause__, "sqlite_errorcode", None):
        own = (code & 0xFF) in _SQLITE_OUTAGES
    elif state := getattr(error.__cause__, "sqlstate", None):
        own = state.startswith(_POSTGRESQL_OUTAGES)
    else:  # no server was there to give a code
        own = isinstance(error, db.OperationalError | db.InterfaceError)
    # Clearing up after an outage can fail too, with an error that hides it.
    return own or is_outage((error.__cause__ or error).__context__)


class OneLine(logging.Filter):
    """Every request fails during an outage, and their tracebacks would bury the cause and fill the disk."""

    def filter(self, record: logging.LogRecord) -> bool:
        if record.exc_info and is_outage(error := record.exc_info[1]):
            record.msg = f"{record.getMessage()} ({' '.join(str(error).split())})"
            record.args = record.exc_info = None
        return True
