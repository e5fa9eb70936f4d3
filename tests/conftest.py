import asyncio
import hashlib
import os
import shutil
import sqlite3
from contextlib import closing, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from unittest.mock import patch
from uuid import uuid4

import pytest
from django import conf
from hypothesis import settings
from playwright.sync_api import sync_playwright

from annotation.web import throttling
from tests.browsers import LAPTOP, QUIET_FLAGS
from tests.servers import Installation

ROOT = Path(__file__).resolve().parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


SLOW_FIXTURES = {
    "installation",
    "unmigrated_installation",
    "real_database",
    "new_page",
    "live_server",
    "real_data",
    "postgresql",
    "redis",
}


def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES & set(item.fixturenames):
            item.add_marker("slow")


def unavailable(reason):
    """Skip on a contributor's machine; in CI, a missing requirement is a failure."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def kept_database(pytestconfig, django_db_use_migrations, tmp_path_factory):
    """Where the empty database is kept between runs, under a name that changes with what it is made from."""
    if not (django_db_use_migrations and hasattr(pytestconfig, "cache")):
        return tmp_path_factory.mktemp("database") / "unkept.sqlite3"
    sources = [path.read_bytes() for path in sorted(ROOT.glob("annotation/migrations/*.py"))]
    libraries = [sqlite3.sqlite_version, *map(version, ("django", "django-axes", "django-rest-knox"))]
    digest = hashlib.sha256(repr((sources, libraries, conf.settings.INSTALLED_APPS)).encode()).hexdigest()
    return pytestconfig.cache.mkdir("databases") / f"{digest}.sqlite3"


@pytest.fixture(scope="session")
def django_db_keepdb(django_db_modify_db_settings, django_db_createdb, kept_database):
    """Migrating takes seconds, so start from a copy. `--create-db` migrates all the same."""
    if django_db_createdb:
        kept_database.unlink(missing_ok=True)
    with suppress(FileNotFoundError):
        shutil.copy(kept_database, conf.settings.DATABASES["default"]["TEST"]["NAME"])
    return True


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, kept_database):
    migrated = Path(conf.settings.DATABASES["default"]["TEST"]["NAME"])
    if migrated.exists() and not kept_database.exists():
        draft = kept_database.with_suffix(f".{uuid4()}")  # so that another process never copies half of it
        with closing(sqlite3.connect(migrated)) as database:
            database.execute("VACUUM INTO ?", [str(draft)])
        draft.replace(kept_database)


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("JURYROOM_REAL_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        unavailable("The public data sets are absent: set JURYROOM_REAL_DATA to their folder.")
    return folder


@pytest.fixture
def installation(tmp_path):
    return Installation(tmp_path)


@contextmanager
def running(loop):
    """Playwright leaves its event loop marked as running in this thread, where Django then refuses to query."""
    asyncio._set_running_loop(loop)
    try:
        yield
    finally:
        asyncio._set_running_loop(None)


@pytest.fixture(scope="session")
def chromium():
    """The browser and Playwright's event loop. Use the browser only while that is `running`."""
    program = os.environ.get("JURYROOM_CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        unavailable("Chromium is absent: install it, or set JURYROOM_CHROMIUM to its path.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET_FLAGS)
        loop = asyncio.get_running_loop()
        asyncio._set_running_loop(None)
        yield browser, loop
        asyncio._set_running_loop(loop)
        browser.close()


@pytest.fixture
def new_page(chromium):
    """Opens a page with cookies and storage of its own, as another person would. Script errors fail the test."""
    browser, loop = chromium
    errors = []

    def open_page(**options):
        page = browser.new_context(**{"viewport": LAPTOP, **options}).new_page()
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda line: errors.append(line.text) if "Content Security" in line.text else None)
        page.on("dialog", lambda dialog: dialog.accept())
        return page

    with running(loop):
        yield open_page
        for context in browser.contexts:
            context.close()
    assert errors == []


@pytest.fixture(autouse=True)
def own_environment():
    """Commands that run in this process set variables, which the child processes of later tests would inherit."""
    with patch.dict(os.environ):
        yield


@pytest.fixture(autouse=True)
def own_request_counts():
    throttling.memory.words.obj[:] = bytes(throttling.memory.words.nbytes)


@pytest.fixture(autouse=True)
def no_heartbeat(monkeypatch):
    """A job's heartbeat has its own connection, which would wait for the transaction that wraps a test."""
    monkeypatch.setattr("annotation.jobs.queue.HEARTBEAT_SECONDS", 3600)
