"""Gets Django and the data folder ready for a command."""

import fcntl
import os

import django
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from juryroom import home
from scoring.errors import InputError


def load_django() -> None:
    # Set outright: the variable may be left over from some other Django project.
    os.environ["DJANGO_SETTINGS_MODULE"] = "juryroom.settings"
    django.setup()


def prepare_installation() -> None:
    """Create the data folder, the database and the queues, or bring them up to date."""
    load_django()
    from annotation.tasks import prepare_queues

    with (home.data_folder() / "setup.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            executor = MigrationExecutor(connection)
        except DatabaseError as error:
            raise InputError(f"The database can't be opened: {error}. Check JURYROOM_HOME and DATABASE_URL.") from error
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False)
        prepare_queues()
