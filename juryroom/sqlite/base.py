"""Django's SQLite backend, with transactions that queue for the write lock.

SQLite waits for its lock by sleeping, for longer each time, so under load the lock lies idle while some writers
starve. A file lock wakes the next writer at once. It only orders them: SQLite's own lock still protects the data.
"""

import fcntl
import os
import threading
from pathlib import Path
from typing import IO

from django.db import OperationalError
from django.db.backends.sqlite3 import base, features


class DatabaseFeatures(features.DatabaseFeatures):
    minimum_database_version = (3, 35)  # for RETURNING


class DatabaseWrapper(base.DatabaseWrapper):
    features_class = DatabaseFeatures
    _turn: IO[str] | None = None
    _waiter: threading.Thread | None = None

    def _start_transaction_under_autocommit(self) -> None:
        try:
            self._take_turn()
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._end_turn()
            raise

    def set_autocommit(self, autocommit: bool, force_begin_transaction_with_broken_autocommit: bool = False) -> None:
        # Django turns autocommit on again after every commit or rollback, before it runs any on_commit hook.
        if autocommit:
            self._end_turn()
        super().set_autocommit(autocommit, force_begin_transaction_with_broken_autocommit)

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._end_turn()

    def _take_turn(self) -> None:
        self._await_waiter()  # one that an earlier transaction gave up on, so that they don't pile up
        try:
            self._turn = Path(f"{self.settings_dict['NAME']}-turn").open("a")  # noqa: SIM115
        except OSError as error:
            raise OperationalError(f"unable to open {error.filename}: {error.strerror}") from error
        try:
            fcntl.flock(self._turn, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            # flock has no time limit, so a thread waits in it. The lock lasts until both descriptors are closed.
            self._waiter = threading.Thread(target=_lock_and_close, args=[os.dup(self._turn.fileno())], daemon=True)
            self._waiter.start()
            self._await_waiter()

    def _await_waiter(self) -> None:
        if self._waiter:
            self._waiter.join(self.settings_dict["OPTIONS"]["timeout"])
            if self._waiter.is_alive():
                raise OperationalError("database is locked")
            self._waiter = None

    def _end_turn(self) -> None:
        if self._turn:
            self._turn.close()
            self._turn = None


def _lock_and_close(descriptor: int) -> None:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
    finally:
        os.close(descriptor)
