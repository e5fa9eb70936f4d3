"""The data folder and the backup of every release still open, whole."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.servers import Installation

RELEASES = sorted(Path(__file__).parent.glob("*.zip"))
# Where a migration reshapes a table, test that migration and list the table here.
RESHAPED = ()


@pytest.fixture(params=RELEASES, ids=lambda path: path.stem)
def release(request, tmp_path):
    with ZipFile(request.param) as archive:
        archive.extractall(tmp_path)
    shutil.copy(tmp_path / "home" / "juryroom.sqlite3", tmp_path / "released.sqlite3")
    return Installation(tmp_path, from_nothing=True)


def assert_whole(site):
    with closing(sqlite3.connect(site.home / "juryroom.sqlite3")) as database:
        database.execute("ATTACH ? AS released", [str(site.folder / "released.sqlite3")])
        names = database.execute("SELECT name FROM released.sqlite_master WHERE type = 'table'").fetchall()
        tables = [name for (name,) in names if name.startswith(("annotation_", "knox_")) and name not in RESHAPED]
        assert "annotation_comparison" in tables
        for table in tables:
            columns = ", ".join(f"[{row[1]}]" for row in database.execute(f"PRAGMA released.table_info({table})"))
            lost = f"SELECT {columns} FROM released.{table} EXCEPT SELECT {columns} FROM main.{table}"
            assert database.execute(lost).fetchall() == [], table


def test_a_release_is_kept():
    assert RELEASES


def test_its_data_folder_opens(release):
    assert "pairwise-2" in release.run("study", "list").stdout
    assert_whole(release)
    release.script(f"from tests.releases.visit import visit\nvisit({str(release.folder / 'record.json')!r})")


def test_its_backup_restores(release):
    key = (release.home / "secret-key").read_text()
    shutil.rmtree(release.home)
    release.run("restore", "backup.zip")
    assert_whole(release)
    assert (release.home / "secret-key").read_text() == key
