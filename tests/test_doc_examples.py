"""Follows each page of the docs as a reader would: its examples as they are written, in order, in one folder."""

import json
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import threading
import tomllib
from contextlib import ExitStack, contextmanager
from io import BytesIO
from pathlib import Path
from unittest.mock import patch
from zipfile import ZipFile

import click
import pytest
import yaml
from click.testing import CliRunner
from django.db import connection
from django.urls import resolve

from annotation.accounts import api_tokens
from annotation.models import Project
from annotation.results.report.packing import pack
from juryroom.cli import main
from scoring.systems import load_system
from scoring.systems.base import Exchange, Query, Reply
from tests import competitions
from tests.builders import json_lines, make_member, make_study, run_jobs, start_rater, work_through
from tests.conftest import ROOT, unavailable
from tests.doc_examples import NOT_RUN, STAND_INS, commands_in, every_command, examples_in, is_run
from tests.doc_files import write_files
from tests.model_server import model_server
from tests.test_docs import PAGES
from tests.tiny_models import DISTILBERT, downloaded, save_rankers

pytestmark = pytest.mark.slow

# An example with only some of a study's settings must fit into one of these.
STUDIES = [
    {"slug": "part", "kind": "pairwise", "data": "truth.jsonl", "systems": ["GPT4.jsonl"]},
    {"slug": "part", "kind": "qa-chat", "data": "quac.json", "systems": ["lexical"]},
]
SYSTEMS_PAGE = ROOT / "docs/reference/systems.md"


def juryroom(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def run_script(script):
    commands = list(filter(is_run, commands_in(script)))
    if not all(command.startswith(("juryroom ", "python ")) for command in commands):
        return run_in_bash(commands)
    for command in commands:
        program, *arguments = shlex.split(command, comments=True)
        if program == "juryroom":
            result = juryroom(*arguments)
            assert result.exit_code == 0, f"{command}\n{result.output}"
        elif arguments[0] == "-m":
            with patch("sys.argv", arguments[1:]):
                runpy.run_module(arguments[1], run_name="__main__")
        else:
            with patch("sys.argv", arguments):
                runpy.run_path(arguments[0], run_name="__main__")


def run_in_bash(commands):
    """Later examples get the variables and the folder that these leave behind, as they would in one terminal."""
    Path(".curlrc").write_text("fail-with-body\nnoproxy = *\n")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = "\n".join([*commands, r"printf '\0'; env -0"])
    environment = {**os.environ, "PATH": path, "CURL_HOME": str(Path.cwd())}
    done = subprocess.run(["bash", "-euc", script], env=environment, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    os.environ.update(variable.split("=", 1) for variable in done.stdout.split("\0")[1:-1])
    os.chdir(os.environ["PWD"])


def check_study(text):
    given = yaml.safe_load(text)
    refusals = []
    for whole in [text] if "slug" in given else [yaml.safe_dump(study | given) for study in STUDIES]:
        Path("study.yaml").write_text(whole)
        if (result := juryroom("study", "check", "study.yaml")).exit_code == 0:
            return
        refusals.append(result.output)
    pytest.fail("\n".join([text, *refusals]))


def check_json(text):
    if "turns" in (document := json.loads(text)):
        Path("example.jsonl").write_bytes(json_lines([document]))
        turns = json.loads(juryroom("dataflow", "run", "example.jsonl", "--json").stdout)["turns"]
        assert [turn.get("error") for turn in turns] == [None] * len(document["turns"])


def check_diagram(text):
    """It names every package, and no other."""
    packages = {each.parent.name for each in ROOT.glob("annotation/*/__init__.py")} - {"migrations"}
    assert set(re.findall(r"<b>(\w+)</b>", text)) == packages | {"juryroom", "frontend", "scoring"}


def check_caddyfile(text):
    Path("Caddyfile").write_text(text)
    subprocess.run([shutil.which("caddy") or unavailable("Caddy is absent."), "adapt"], check=True, capture_output=True)


def check_scraping(text):
    (job,) = yaml.safe_load(text)["scrape_configs"]
    assert resolve(job.get("metrics_path", "/metrics")) and job["authorization"]["credentials"]


# tests/contract/test_tutorial.py follows the one that is left out.
WITH_EXAMPLES = [page for page in PAGES if examples_in(page) and page.name != "add-a-kind.md"]
RUNNERS = {
    "mermaid": check_diagram,
    "sh": run_script,
    "yaml": check_study,
    "json": check_json,
    "dataflow": lambda program: check_json(json.dumps({"turns": [{"program": program}]})),
    "python": lambda source: exec(source, {"__name__": "__main__"}),
    "caddyfile": check_caddyfile,
    "prometheus": check_scraping,
    "toml": tomllib.loads,
    "csv": lambda table: Path("runs.csv").write_text(table),
}


@contextmanager
def batch_worker():
    def work():
        while not finished.wait(0.05):
            run_jobs()
        connection.close()

    finished, thread = threading.Event(), threading.Thread(target=work)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()


def with_an_organizers_token(request):
    server = request.getfixturevalue("live_server").url
    user = make_member(Project.objects.create(pk=0, name="Lab"), "owner")  # so that the example's project is number 1
    return {"http://127.0.0.1:8000": server, "jury_...": api_tokens.create(user, 1)[1]}


def with_an_entrants_token(request):
    phase = competitions.make_phase()
    os.environ["TOKEN"] = api_tokens.create(competitions.enter(phase, "Owls"), 1)[1]
    server = request.getfixturevalue("live_server").url
    return {"https://HOST": server, "SLUG": phase.competition.slug, "PHASE_ID": str(phase.pk)}


def in_a_reports_folder(request):
    study = make_study(items=4, systems=1, criteria=["help"])
    work_through(start_rater(study, "Ada"))
    ZipFile(BytesIO(pack(study, lambda share: None)[0])).extractall("report")
    os.chdir(next(Path("report").rglob("results.json")).parent)
    return {}


def with_models(request):
    downloaded(DISTILBERT)
    save_rankers(Path("rankers"))
    return {}


# What a page's prose asks for before its examples. Each gives the values of the page's placeholders.
PREPARATIONS = {
    "api.md": with_an_organizers_token,
    "python.md": with_an_organizers_token,
    "competitions.md": with_an_entrants_token,
    "report.md": in_a_reports_folder,
    "metrics.md": with_models,
}


@pytest.mark.django_db(transaction=True, reset_sequences=True)
@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_examples_run(page, request, tmp_path, monkeypatch):
    write_files(tmp_path)
    monkeypatch.chdir(tmp_path)
    with ExitStack() as running:
        values = STAND_INS | PREPARATIONS.get(page.name, lambda request: {})(request)
        if "live_server" in request.fixturenames:
            running.enter_context(batch_worker())
        for language, text in examples_in(page):
            assert language in RUNNERS, f"Mark this example as one of {', '.join(RUNNERS)}:\n{text}"
            RUNNERS[language](re.sub("|".join(map(re.escape, values)), lambda found: values[found[0]], text))


@pytest.mark.parametrize("command", [each for each in every_command() if not is_run(each) and "juryroom " in each])
def test_juryroom_accepts_the_commands_that_are_not_run(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    arguments = shlex.split(command.rpartition("juryroom ")[2], comments=True)
    for name in (each for each in arguments if "://" not in each):
        Path(name).touch()  # some must be files that exist
    invoked = []
    monkeypatch.setattr(click.Context, "invoke", lambda context, callback, **_: invoked.append(context.command.name))
    result = juryroom(*arguments)
    assert result.exit_code == 0, result.output
    assert arguments[0] in invoked


def test_each_reason_not_to_run_a_command_is_still_needed():
    assert [start for start in NOT_RUN if not any(re.match(start, each) for each in every_command())] == []


def test_the_python_class_answers_once_it_is_installed_as_described(tmp_path, monkeypatch):
    examples = dict(examples_in(SYSTEMS_PAGE))
    ((group, classes),) = tomllib.loads(examples["toml"])["project"]["entry-points"].items()
    ((name, target),) = classes.items()
    (tmp_path / f"{target.partition(':')[0]}.py").write_text(examples["python"])
    (metadata := tmp_path / "example-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: example\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(f"[{group}]\n{name} = {target}\n")
    monkeypatch.syspath_prepend(tmp_path)
    system = load_system(f"python:{name}", {"length": "9"})
    assert system.answer(Query("What leaves?", "The ferry leaves at nine.")) == Reply("The ferry", 0)


def test_an_http_model_gets_the_request_that_is_shown_and_its_reply_is_understood():
    asked, answered = (json.loads(text) for language, text in examples_in(SYSTEMS_PAGE) if language == "json")
    query = Query(**asked | {"history": tuple(Exchange(**turn) for turn in asked["history"])})
    with model_server(lambda call: answered) as server:
        reply = load_system(f"http:{server.url}").answer(query)
    assert [call.body for call in server.calls] == [asked]
    assert reply == Reply(answered["answer"], answered["start"])
