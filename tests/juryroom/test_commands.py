"""The command-line contract, as a user meets it: through real processes."""

import csv
import json
import os
import signal
import socket
import subprocess
import sys
import time
from collections import Counter

import httpx
import psutil
import pytest

from tests.builders import study_files
from tests.conftest import ROOT

STUDY = "slug: tutors\nkind: pairwise\ndata: truth.jsonl\nsystems: [sysalpha.jsonl, sysbravo.jsonl]\n"
CHECK = "checks:\n- {role: gold, dialogue: [{text: Hello}], better: Hi there, worse: Fish}\n"


@pytest.fixture
def study_file(installation):
    folder = installation.folder / "inputs"
    folder.mkdir()
    for name, content in study_files(items=6).items():
        (folder / name).write_bytes(content)
    (folder / "study.yaml").write_text(STUDY + CHECK)
    return folder / "study.yaml"


def test_check_counts_the_work_and_creates_nothing(installation, study_file):
    summary = json.loads(installation.run("study", "check", study_file, "--json").stdout)
    assert (summary["judgments"], summary["votes"], summary["raters"]) == (54, 162, 9)
    assert not installation.home.exists()


def test_create_rehearse_export_and_rank(installation, study_file):
    assert "/r/" in installation.run("study", "create", study_file).stdout
    assert "already has a study called tutors" in installation.run("study", "create", study_file, succeeds=False).stderr
    assert "SIMULATED" in installation.run("study", "rehearse", "tutors", "--seed", 4).stdout
    installation.run("study", "export", "tutors-rehearsal", "--output", "votes.csv")

    rows = list(csv.DictReader((installation.folder / "votes.csv").open()))
    assert list(rows[0])[:6] == ["item", "criterion", "rater", "left", "right", "winner"]
    tasks = Counter((row["item"], row["criterion"], frozenset((row["left"], row["right"]))) for row in rows)
    assert (len(tasks), set(tasks.values())) == (6 * 3 * 3, {3})
    ranked = json.loads(installation.run("rank", "votes.csv", "--per-item", "--plot", "ranks.png", "--json").stdout)
    assert (len(ranked["systems"]), len(ranked["items"]), ranked["simulated"]) == (9, 54, True)

    installation.run("study", "close", "tutors")
    listed = json.loads(installation.run("study", "list", "--json").stdout)["studies"]
    assert [(each["slug"], each["state"], each["judgments"]) for each in listed] == [
        ("tutors", "closed", 0),
        ("tutors-rehearsal", "closed", 54),
    ]


def test_bad_input_is_explained_and_leaves_no_study(installation, study_file):
    (study_file.parent / "sysbravo.jsonl").write_text('{"id": "item0", "text": "Fine"}\n{"id": "item1", "text": \n')
    message = installation.run("study", "create", study_file, succeeds=False).stderr
    assert "study.yaml, line 4" in message
    assert "sysbravo.jsonl, line 2" in message
    assert "no study called tutors" in installation.run("study", "rehearse", "tutors", succeeds=False).stderr


@pytest.mark.parametrize(
    ("variable", "value"),
    [("JURYROOM_URL", "http://[x"), ("JURYROOM_SMTP_URL", "smtp://localhost:abc"), ("DATABASE_URL", "nonsense")],
)
def test_a_malformed_setting_is_named(installation, variable, value):
    installation.environment[variable] = value
    assert variable in installation.run("study", "list", succeeds=False).stderr


def test_manage_py_is_djangos(installation):
    def manage(*arguments):
        command = [sys.executable, ROOT / "manage.py", *arguments]
        return subprocess.run(command, env=installation.environment, capture_output=True, text=True, check=True).stdout

    manage("migrate")
    assert "created" in manage("createsuperuser", "--noinput", "--username", "admin", "--email", "admin@example.org")
    assert "no issues" in manage("check")


def test_a_port_in_use_is_explained(installation):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = installation.run("serve", "--port", taken.getsockname()[1], succeeds=False)
    assert "Try another --port" in done.stderr


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_serve_leaves_no_process_behind(installation, ending):
    with installation.serving() as server:
        assert httpx.get(f"{server.url}/healthz").status_code == 200
        family = psutil.Process(server.process.pid).children(recursive=True)
        assert {"web", "chat", "batch"} == {child.cmdline()[4] for child in family}
        server.process.send_signal(ending)
        assert server.process.wait(30) == (-ending if ending == signal.SIGKILL else 0)
        _, alive = psutil.wait_procs(family, timeout=30)
        assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []


def test_serve_restarts_a_web_server_that_was_killed(installation):
    with installation.serving() as server:
        web = next(child for child in psutil.Process(server.process.pid).children() if "web" in child.cmdline())
        os.killpg(web.pid, signal.SIGKILL)  # at one stroke, since it may still be forking
        time.sleep(0.1)
        assert httpx.get(f"{server.url}/healthz", timeout=60).status_code == 200


def test_a_charset_that_is_no_text_encoding_is_refused(installation):
    with installation.serving() as server:
        statuses = [
            httpx.get(f"{server.url}/healthz?a=b", headers={"Content-Type": f"text/plain; charset={name}"}).status_code
            for name in ("hex", "nonsense", "latin-1")
        ]
    assert statuses == [415, 415, 200]


def test_web_processes_load_no_heavy_library(installation):
    script = (
        "import sys, juryroom.wsgi, juryroom.urls;"
        "print([name for name in ('torch', 'scipy', 'matplotlib') if name in sys.modules])"
    )
    done = subprocess.run([sys.executable, "-c", script], env=installation.environment, capture_output=True, text=True)
    assert done.stdout.strip() == "[]", done.stderr
