import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.conftest import unavailable
from tests.servers import Installation


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running(command, is_ready, **options):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options) as server:
        try:
            for _ in range(300):
                if subprocess.run(is_ready, capture_output=True).returncode == 0:
                    break
                time.sleep(0.1)
            yield
        finally:
            server.terminate()


@pytest.fixture
def postgresql_url():
    debians = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not (initdb := shutil.which("initdb") or (debians and debians[-1])):
        unavailable("PostgreSQL is absent: install its server package.")
    programs, port = Path(initdb).resolve().parent, str(free_port())
    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            options["user"] = "postgres"
            shutil.chown(folder, "postgres")
        setup = [initdb, "-D", "data", "-U", "juryroom", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(setup, check=True, capture_output=True, **options)
        serve = [programs / "postgres", "-D", "data", "-p", port, "-h", "127.0.0.1", "-k", folder, "-F"]
        with running(serve, [programs / "pg_isready", "-h", "127.0.0.1", "-p", port], **options):
            yield f"postgres://juryroom@127.0.0.1:{port}/postgres"


@pytest.fixture
def redis_url(tmp_path):
    if not shutil.which("redis-server"):
        unavailable("Redis is absent: install redis-server.")
    port = str(free_port())
    serve = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]
    with running(serve, ["redis-cli", "-h", "127.0.0.1", "-p", port, "ping"], cwd=tmp_path):
        yield f"redis://127.0.0.1:{port}/0"


@pytest.fixture(params=["sqlite", "postgresql-and-redis"])
def installation(request, tmp_path):
    if request.param == "sqlite":
        return Installation(tmp_path)
    servers = {"DATABASE_URL": "postgresql_url", "BROKER_URL": "redis_url"}
    return Installation(tmp_path, **{name: request.getfixturevalue(fixture) for name, fixture in servers.items()})
