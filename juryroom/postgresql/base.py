"""Django's PostgreSQL backend, with a limit on each wait that would otherwise last for minutes or for ever."""

from typing import Any

from django.conf import settings
from django.db.backends.postgresql import base

# With these, either end notices within half a minute that the other's machine has gone, and the server frees its locks.
KEEPALIVES = {"keepalives_idle": 15, "keepalives_interval": 5, "keepalives_count": 3}
CONNECTION_LIMITS = {"connect_timeout": 5, "tcp_user_timeout": 30_000, **KEEPALIVES}


class DatabaseWrapper(base.DatabaseWrapper):
    def get_connection_params(self) -> dict[str, Any]:
        return CONNECTION_LIMITS | super().get_connection_params()

    def init_connection_state(self) -> None:
        super().init_connection_state()
        # Set here, since a connection pooler refuses them as options of the connection.
        limits = {"lock_timeout": settings.LOCK_SECONDS * 1000} | {f"tcp_{key}": n for key, n in KEEPALIVES.items()}
        self.connection.execute("; ".join(f"SET {name} = {value}" for name, value in limits.items()))
