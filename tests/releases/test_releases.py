"""The data folder and the backup of every release still open, whole."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.servers import Installation

pytestmark = pytest.mark.slow

RELEASES = sorted(Path(__file__).parent.glob("*.zip"))
# These hold their content in the parts of a blob now.
FILES = ("annotation_sourcefile", "annotation_goldfile", "annotation_entrantfile")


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
        tables = [name for (name,) in names if name.startswith(("annotation_", "knox_"))]
        assert "annotation_comparison" in tables
        for table in tables:
            names = [row[1] for row in database.execute(f"PRAGMA released.table_info({table})")]
            if table in FILES and "content" in names:
                names.remove("content")
                assert_contents_moved(database, table)
            columns = ", ".join(f"[{name}]" for name in names)
            lost = f"SELECT {columns} FROM released.{table} EXCEPT SELECT {columns} FROM main.{table}"
            assert database.execute(lost).fetchall() == [], table


def assert_contents_moved(database, table):
    parts = f"SELECT content FROM annotation_blobpart JOIN main.{table} file USING (blob_id) WHERE file.id = ?"
    files = database.execute(f"SELECT id, content FROM released.{table}").fetchall()
    assert files
    for number, content in files:
        assert b"".join(part for (part,) in database.execute(parts, [number])) == content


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
