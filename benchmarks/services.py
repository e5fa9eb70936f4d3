"""PostgreSQL and Redis in scratch folders, on loopback, for as long as a `with` block lasts."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Command = Sequence[str | Path]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port: int = probe.getsockname()[1]
    return port


def postgresql_programs() -> Path | None:
    """Debian keeps the server's programs off the path."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return Path(found).resolve().parent if found else None


@contextmanager
def running(command: Command, is_ready: Command, **options: Any) -> Iterator[None]:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options) as server:
        try:
            while subprocess.run(is_ready, capture_output=True).returncode:
                if server.poll() is not None:
                    raise RuntimeError(f"{command[0]} stopped before it was ready.")
                time.sleep(0.1)
            yield
        finally:
            server.terminate()


@contextmanager
def postgresql() -> Iterator[str]:
    """Yields the address of an empty database, with PostgreSQL's default settings."""
    if not (programs := postgresql_programs()):
        raise RuntimeError("PostgreSQL is absent: install its server package.")
    port = str(free_port())
    with tempfile.TemporaryDirectory() as folder:
        options: dict[str, Any] = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            options["user"] = "postgres"
            shutil.chown(folder, "postgres")
        setup: Command = [programs / "initdb", "-D", "data", "-U", "juryroom", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(setup, check=True, capture_output=True, **options)
        serve: Command = [programs / "postgres", "-D", "data", "-p", port, "-h", "127.0.0.1", "-k", folder]
        with running(serve, [programs / "pg_isready", "-h", "127.0.0.1", "-p", port], **options):
            yield f"postgres://juryroom@127.0.0.1:{port}/postgres"


@contextmanager
def redis() -> Iterator[str]:
    port = str(free_port())
    serve = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]
    ping = ["redis-cli", "-h", "127.0.0.1", "-p", port, "ping"]
    with tempfile.TemporaryDirectory() as folder, running(serve, ping, cwd=folder):
        yield f"redis://127.0.0.1:{port}/0"
