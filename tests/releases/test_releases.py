"""The data folder and the backup of every release still open, whole."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.concurrency.conftest import empty_postgresql_url, new_database, postgresql  # noqa: F401
from tests.servers import Installation

pytestmark = pytest.mark.slow

RELEASES = sorted(Path(__file__).parent.glob("*.zip"))
# These hold their content in the parts of a blob now.
FILES = (
    "annotation_sourcefile",
    "annotation_goldfile",
    "annotation_entrantfile",
    "annotation_reportfile",
    "annotation_bundle",
)
# These are a task's candidates and an assignment's order now.
SIDES = {
    "annotation_task": ("first_id", "second_id", "system_id", "side_balance"),
    "annotation_assignment": ("swapped",),
}
ON_POSTGRESQL = """
import sys
from pathlib import Path
from juryroom.startup import load_django
load_django()
from juryroom.databases import Schema, copy_rows, sqlite_file
with sqlite_file(Path(sys.argv[1])) as released:
    Schema().executor.migrate(Schema(released).latest_applied())
    copy_rows(released, "default")
"""
# Names and the order of columns depend on the way that a table came about.
SHAPE = """
from django.db import connection
with connection.cursor() as cursor:
    for table in connection.introspection.table_names():
        for column in connection.introspection.get_table_description(cursor, table):
            print(table, column.name, column.type_code, column.display_size, column.null_ok, column.default)
        for rule in connection.introspection.get_constraints(cursor, table).values():
            print(table, sorted(rule["columns"]) if rule["check"] else rule)
"""


@pytest.fixture(params=RELEASES, ids=lambda path: path.stem)
def release(request, tmp_path):
    with ZipFile(request.param) as archive:
        archive.extractall(tmp_path)
    shutil.copy(tmp_path / "home" / "juryroom.sqlite3", tmp_path / "released.sqlite3")
    return Installation(tmp_path, from_nothing=True)


def plain(value):
    """PostgreSQL keeps no order among a JSON object's keys."""
    try:
        return json.dumps(json.loads(value), sort_keys=True) if isinstance(value, str) else value
    except ValueError:
        return value


def assert_whole(site, path=None):
    with closing(sqlite3.connect(path or site.home / "juryroom.sqlite3")) as database:
        database.create_function("plain", 1, plain)
        database.execute("ATTACH ? AS released", [str(site.folder / "released.sqlite3")])
        names = database.execute("SELECT name FROM released.sqlite_master WHERE type = 'table'").fetchall()
        tables = [name for (name,) in names if name.startswith(("annotation_", "knox_"))]
        assert "annotation_comparison" in tables
        for table in tables:
            names = [row[1] for row in database.execute(f"PRAGMA released.table_info({table})")]
            if table in FILES and "content" in names:
                names.remove("content")
                assert_contents_moved(database, table)
            if table == "annotation_assignment" and "swapped" in names:
                assert_sides_moved(database)
            names = [name for name in names if name not in SIDES.get(table, ())]
            columns = ", ".join(f"plain([{name}])" for name in names)
            lost = f"SELECT {columns} FROM released.{table} EXCEPT SELECT {columns} FROM main.{table}"
            assert database.execute(lost).fetchall() == [], table
        uncounted = """
            SELECT 1 FROM main.annotation_assignment own JOIN main.annotation_task task ON task.id = own.task_id
            WHERE own.regular_in_id IS NOT (CASE task.role WHEN 'regular' THEN task.study_id END)
        """
        assert database.execute(uncounted).fetchall() == []


def assert_contents_moved(database, table):
    parts = f"SELECT content FROM annotation_blobpart JOIN main.{table} file USING (blob_id) WHERE file.id = ?"
    files = database.execute(f"SELECT id, content FROM released.{table}").fetchall()
    assert files
    for number, content in files:
        assert b"".join(part for (part,) in database.execute(parts, [number])) == content


def assert_sides_moved(database):
    tasks = database.execute(
        "SELECT id, role, first_id, second_id, system_id, side_balance FROM released.annotation_task"
    )
    for task, role, first, second, system, balance in tasks.fetchall():
        candidates = "SELECT output_id, system_id FROM main.annotation_candidate WHERE task_id = ? ORDER BY place"
        wanted = [(first, None), (second, None)] if first else [(None, system)] if system else []
        assert database.execute(candidates, [task]).fetchall() == wanted
        ((key,),) = database.execute("SELECT key FROM main.annotation_task WHERE id = ?", [task])
        assert json.loads(key or "null") == (None if role == "regular" else {"choice": 0})
        both = """
            SELECT old.swapped, new."order", new.state FROM released.annotation_assignment old
            JOIN main.annotation_assignment new USING (id) WHERE old.task_id = ?
        """
        shown = database.execute(both, [task]).fetchall()
        for swapped, order, _ in shown:
            assert json.loads(order) == sorted(range(len(wanted)), reverse=swapped)
        if first and role == "regular":  # so the next rater gets the sides that they would have got
            assert balance == sum(1 if swapped else -1 for swapped, _, state in shown if state in ("leased", "done"))


def assert_shaped_as_new(site, folder, **environment):
    """A new database gets its tables at once, and not through the migrations."""
    (folder / "new").mkdir()
    migrated, new = (
        sorted(each.script(SHAPE).splitlines()) for each in (site, Installation(folder / "new", **environment))
    )
    assert migrated == new and len(new) > 500


def test_a_release_is_kept():
    assert RELEASES


def test_its_data_folder_opens(release):
    assert "pairwise-2" in release.run("study", "list").stdout
    assert_whole(release)
    assert_shaped_as_new(release, release.folder)
    release.script(f"from tests.releases.visit import visit\nvisit({str(release.folder / 'record.json')!r})")


def test_its_backup_restores(release):
    key = (release.home / "secret-key").read_text()
    shutil.rmtree(release.home)
    release.run("restore", "backup.zip")
    assert_whole(release)
    assert (release.home / "secret-key").read_text() == key


def test_its_rows_migrate_on_postgresql(release, postgresql, empty_postgresql_url):  # noqa: F811
    site = Installation(release.folder, DATABASE_URL=empty_postgresql_url)
    subprocess.run(
        [sys.executable, "-c", ON_POSTGRESQL, site.folder / "released.sqlite3"], env=site.environment, check=True
    )
    assert_whole_on_postgresql(site)
    with new_database(postgresql) as url:
        assert_shaped_as_new(site, release.folder, DATABASE_URL=url)


def test_its_backup_restores_to_postgresql(release, empty_postgresql_url):  # noqa: F811
    shutil.rmtree(release.home)
    site = Installation(release.folder, DATABASE_URL=empty_postgresql_url)
    site.run("restore", "backup.zip")
    assert_whole_on_postgresql(site)


def assert_whole_on_postgresql(site):
    assert "pairwise-2" in site.run("study", "list").stdout
    site.run("backup", "migrated.zip")
    with ZipFile(site.folder / "migrated.zip") as archive:
        assert_whole(site, archive.extract("juryroom.sqlite3", site.folder / "migrated"))
    site.script(f"from tests.releases.visit import visit\nvisit({str(site.folder / 'record.json')!r})")
