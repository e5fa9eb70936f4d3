"""Backups, upgrades and the doctor, on real processes and both databases."""

import json
import re
import signal
import sqlite3
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from tests.concurrency.sites import HOOKED, OneMachine
from tests.concurrency.test_many_raters import (
    ITEMS,
    PAIRS,
    RATINGS,
    by_task,
    create_study,
    rate,
    rate_until_full,
    results_page,
    stored,
)
from tests.conftest import ROOT
from tests.servers import Installation, eventually

pytestmark = pytest.mark.slow


def elsewhere(tmp_path, name, **environment):
    (tmp_path / name).mkdir()
    return Installation(tmp_path / name, **HOOKED, **environment)


def contents(backup):
    """Every table's rows, with JSON parsed, since PostgreSQL keeps neither its spacing nor its keys' order."""

    def plain(value):
        return json.loads(value) if isinstance(value, str) and value[:1] in ("{", "[") else value

    file = zipfile.ZipFile(backup).extract("juryroom.sqlite3", backup.with_suffix(""))
    with closing(sqlite3.connect(file)) as database:
        database.row_factory = sqlite3.Row
        names = [
            row[0]
            for row in database.execute(
                "SELECT name FROM sqlite_master WHERE name LIKE 'annotation_%' AND type = 'table'"
            )
        ]
        rows = {name: database.execute(f"SELECT * FROM {name} ORDER BY 1").fetchall() for name in names}
    return {name: [{key: plain(row[key]) for key in row.keys()} for row in found] for name, found in rows.items()}  # noqa: SIM118


def findings(installation, healthy):
    printed = json.loads(installation.run("doctor", "--json", succeeds=healthy).stdout)
    return {(each["subject"], each["level"]) for each in printed["findings"]}


def test_a_backup_made_while_raters_work_is_consistent(installation, tmp_path):
    create_study(installation, "ratings_per_task: 1000\n")
    backup = tmp_path / "during.zip"
    with installation.serving() as server, ThreadPoolExecutor(3) as pool:
        before = rate(server.link("rush"))

        def rate_until_backed_up():
            while not backup.exists() and server.process.poll() is None:
                rate(server.link("rush"), 0.2)

        working = [pool.submit(rate_until_backed_up) for _ in range(3)]
        try:
            installation.run("backup", backup)
        finally:
            backup.touch()
        assert [each.result() for each in working] == [None] * 3
        assert "is running on this database" in installation.run("restore", backup, "--replace", succeeds=False).stderr
        assert {(subject, "ok") for subject in ("database", "broker", "workers")} <= findings(installation, True)
    assert ("workers", "problem") in findings(installation, False)

    tables = contents(backup)
    held = [row for row in tables["annotation_assignment"] if row["state"] in ("leased", "done")]
    done = [row for row in held if row["state"] == "done"]
    assert set(before) < {row["token"] for row in done}
    assert len(tables["annotation_comparison"]) == 3 * len(done)
    assert sum(row["open_slots"] for row in tables["annotation_task"]) + len(held) == ITEMS * PAIRS * 1000
    assert backup.stat().st_mode & 0o077 == 0


def test_a_study_moves_from_sqlite_to_machines_that_share_no_disk(tmp_path, empty_postgresql_url, redis_url):
    laptop = elsewhere(tmp_path, "laptop")
    create_study(laptop)
    with laptop.serving() as server:
        acknowledged, path = rate(server.link("rush")), server.link("rush").removeprefix(server.url)
    laptop.run("backup", tmp_path / "laptop.zip")

    servers = {"DATABASE_URL": empty_postgresql_url, "BROKER_URL": redis_url}
    web = elsewhere(tmp_path, "web", **servers)
    assert "Answers: 12" in web.run("restore", tmp_path / "laptop.zip").stdout
    assert (web.home / "secret-key").read_text() == (laptop.home / "secret-key").read_text()
    web.run("backup", tmp_path / "moved.zip")
    assert contents(tmp_path / "moved.zip") == contents(tmp_path / "laptop.zip")

    worker = elsewhere(tmp_path, "worker", **servers)
    with web.serving("serve", 0, "--no-workers") as server, ExitStack() as later, ThreadPoolExecutor(4) as pool:
        refused = web.run("restore", tmp_path / "laptop.zip", "--replace", succeeds=False)
        assert "is running on this database" in refused.stderr
        assert "has another secret key" in worker.run("worker", "batch", succeeds=False).stderr
        worker.environment |= {"JURYROOM_SECRET_KEY": (web.home / "secret-key").read_text(), "JURYROOM_URL": server.url}
        later.enter_context(worker.working("batch"))
        acknowledged += [task for tasks in pool.map(rate_until_full, [server.url + path] * 4) for task in tasks]
        assert f"From {ITEMS * PAIRS * RATINGS * 3} votes" in (page := results_page(server))
        assert "No chat worker is running" in page
        assert "has another secret key" in elsewhere(tmp_path, "odd", **servers).run("doctor", succeeds=False).stdout
    rows = stored(web)
    assert sorted(row["reason"] for row in rows) == sorted(acknowledged)
    assert {len(answers) for answers in by_task(rows).values()} == {RATINGS}


def test_restoring_replaces_nothing_by_accident(tmp_path):
    here = elsewhere(tmp_path, "here")
    assert "nothing to back up" in elsewhere(tmp_path, "empty").run("backup", succeeds=False).stderr
    create_study(here)
    here.run("backup", "one.zip")
    assert "exists already" in here.run("backup", "one.zip", succeeds=False).stderr
    here.run("study", "close", "rush")
    whole = (here.folder / "one.zip").read_bytes()
    (here.folder / "torn.zip").write_bytes(whole[:2000] + bytes(500) + whole[2500:])
    assert "is damaged" in here.run("restore", "torn.zip", "--replace", succeeds=False).stderr
    assert "--replace" in here.run("restore", "one.zip", succeeds=False).stderr
    here.run("restore", "one.zip", "--replace")
    assert ": open," in here.run("study", "list").stdout
    (kept,) = (here.home / "backups").iterdir()
    assert [row["state"] for row in contents(kept)["annotation_study"]] == ["closed"]


def test_a_restore_that_the_database_breaks_off_changes_nothing(tmp_path):
    here = elsewhere(tmp_path, "here")
    create_study(here)
    here.run("backup", "one.zip")
    with closing(sqlite3.connect(here.home / "juryroom.sqlite3")) as database:
        database.execute("CREATE TRIGGER no_room BEFORE INSERT ON annotation_task BEGIN SELECT RAISE(FAIL, 'x'); END")
        before = list(database.iterdump())
        assert "Nothing was changed" in here.run("restore", "one.zip", "--replace", succeeds=False).stderr
        assert list(database.iterdump()) == before


def test_an_older_database_is_backed_up_before_it_is_migrated(unmigrated_installation, tmp_path):
    installation = unmigrated_installation
    script = """
from juryroom.startup import load_django
load_django()
from juryroom.databases import Schema
old = Schema().executor.migrate([("annotation", "0001_initial")]).apps
old.get_model("annotation", "Project").objects.create(name="From before")
"""
    subprocess.run([sys.executable, "-c", script], env=installation.environment, check=True)
    assert "backed up to" in installation.run("study", "list").stderr
    (backup,) = (installation.home / "backups").iterdir()
    assert "annotation_passage" not in contents(backup)
    fresh = elsewhere(tmp_path, "fresh")
    fresh.copy_empty_database()
    fresh.run("restore", backup)
    with closing(sqlite3.connect(fresh.home / "juryroom.sqlite3")) as database, database:
        assert database.execute("SELECT name FROM annotation_project").fetchall() == [("From before",)]
        database.execute("INSERT INTO django_migrations VALUES (NULL, 'annotation', '9999_later', ?)", ["2030-01-01"])
    assert "later version" in fresh.run("study", "list", succeeds=False).stderr


def test_the_production_settings_pass_djangos_own_check(tmp_path):
    online = Installation(tmp_path, JURYROOM_URL="https://rate.example.org")
    assert "no issues (0 silenced)" in online.run("manage", "check", "--deploy", "--fail-level", "WARNING").stdout


# Python runs this as it starts. The thread stands for a job that the worker began by itself, without a message.
INSIDE_TORCH = """
import threading, torch

def multiply():
    while True:
        torch.ones(200, 200) @ torch.ones(200, 200)

threading.Thread(target=multiply, daemon=True).start()
"""


def test_a_worker_that_is_stopped_inside_a_model_ends_cleanly(tmp_path):
    site = OneMachine(tmp_path, PYTHONPATH=f"{tmp_path}:{ROOT}")
    (tmp_path / "sitecustomize.py").write_text(INSIDE_TORCH)
    with site.web.working("chat") as worker:
        eventually(lambda: catches(worker, signal.SIGTERM))
        eventually(lambda: site.rows("SELECT queue FROM annotation_worker"))
        worker.terminate()
        assert worker.wait(60) == 0, (site.web.folder / "server.log").read_text()
    assert not site.rows("SELECT queue FROM annotation_worker")


def catches(process, signal_number):
    caught = re.search(r"SigCgt:\s+(\w+)", Path(f"/proc/{process.pid}/status").read_text())[1]
    return int(caught, 16) >> (signal_number - 1) & 1
