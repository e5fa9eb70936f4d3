"""Django's SQLite backend, with transactions that queue for the write lock.

SQLite waits for its lock by sleeping, for longer each time, so under load the lock lies idle while some writers
starve. A file lock wakes the next writer at once. It only orders them: SQLite's own lock still protects the data.
"""

import fcntl
from pathlib import Path
from typing import IO

from django.db.backends.sqlite3 import base


class DatabaseWrapper(base.DatabaseWrapper):
    _turn: IO[str] | None = None

    def _start_transaction_under_autocommit(self) -> None:
        try:
            self._turn = Path(f"{self.settings_dict['NAME']}-turn").open("a")  # noqa: SIM115
            fcntl.flock(self._turn, fcntl.LOCK_EX)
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

    def _end_turn(self) -> None:
        if self._turn:
            self._turn.close()
            self._turn = None
