import shutil

import pytest

from tests.conftest import unavailable
from tests.rigs import services
from tests.servers import Installation


@pytest.fixture
def postgresql():
    if not services.postgresql_programs():
        unavailable("PostgreSQL is absent: install its server package.")
    with services.postgresql("-F") as service:  # no fsync, since the tests kill processes and never the machine
        yield service


@pytest.fixture
def redis():
    if not shutil.which("redis-server"):
        unavailable("Redis is absent: install redis-server.")
    with services.redis() as service:
        yield service


@pytest.fixture(params=["sqlite", "postgresql-and-redis"])
def installation(request, tmp_path):
    if request.param == "sqlite":
        return Installation(tmp_path)
    servers = {"DATABASE_URL": "postgresql", "BROKER_URL": "redis"}
    return Installation(tmp_path, **{name: request.getfixturevalue(fixture).url for name, fixture in servers.items()})
