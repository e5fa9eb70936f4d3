"""Gets Django and the data folder ready for a command. Django is imported only then, and not for its help."""

import atexit
import fcntl
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from juryroom import home
from scoring.errors import InputError

if TYPE_CHECKING:
    from juryroom.databases import Schema

MIGRATION_LOCK = 0x4A757279  # any number that nothing else in the database locks


def collect_garbage_seldom() -> None:
    """Importing makes many objects that stay. Searching them for garbage took a third of every start and stop."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def load_django() -> None:
    # Set outright: the variable may be left over from some other Django project.
    os.environ["DJANGO_SETTINGS_MODULE"] = "juryroom.settings"
    collect_garbage_seldom()
    import django

    django.setup()


def open_database() -> "Schema":
    from django.db import DatabaseError

    from juryroom.databases import Schema

    try:
        schema = Schema()
    except DatabaseError as error:
        raise InputError(f"The database can't be opened: {error}. Check JURYROOM_HOME and DATABASE_URL.") from error
    if schema.is_ahead:
        raise InputError("A later version of Juryroom has used this database. Upgrade, or restore an older backup.")
    return schema


def prepare_installation() -> None:
    """Create the data folder, the database and the queues, or back them up and bring them up to date."""
    load_django()
    from annotation.jobs.celery_app import prepare_queues

    with (home.data_folder() / "setup.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if open_database().is_behind:
            with _alone_among_machines():
                _migrate()
        prepare_queues()


def _migrate() -> None:
    from django.core.management import call_command

    from juryroom.backups import back_up, default_path
    from juryroom.machines import check_before_upgrade

    schema = open_database()
    if not schema.applied:
        schema.create(schema.graph.leaf_nodes())
    elif schema.is_behind and any(app == "annotation" for app, _ in schema.applied):
        check_before_upgrade()
        back_up(path := default_path("before-upgrade"))
        print(f"Upgrading the database. It was backed up to {path}.", file=sys.stderr)
    call_command("migrate", verbosity=0, interactive=False)


@contextmanager
def _alone_among_machines() -> Iterator[None]:
    from django.db import connection

    if connection.vendor != "postgresql":
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SET lock_timeout = 0")  # another machine's migration may take any time
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
    try:
        yield
    finally:
        connection.close()  # which frees the lock
