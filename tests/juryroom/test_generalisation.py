import csv
import json
import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from juryroom.cli import main
from scoring.systems.base import Reply, SystemFailure
from tests.conftest import unavailable
from tests.questions import HALF_RIGHT, RIGHT, drop, quac, saved, squad, squad_2

HEADER = "system,gold,predictions,seed,written_against,spec,dataset,metric"


def run(rows, *arguments):
    padded = [row + "," * (HEADER.count(",") - row.count(",")) for row in rows]
    Path("runs.csv").write_text("\n".join([HEADER, *padded]))
    return CliRunner().invoke(main, ["generalisation", "runs.csv", *arguments], catch_exceptions=False)


def cells(rows, *arguments):
    result = run(rows, "--json", *arguments)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)["cells"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sums = {"cars": 80.0, "names": ["Ines Bravo", "Skarra"]}
    documents = {"ferry": squad(), "sums": drop(), "right": RIGHT, "half": HALF_RIGHT, "counted": sums}
    for name, document in (documents | {"second": squad_2(), "chat": quac()}).items():
        saved(tmp_path, document, f"{name}.json")


class Scripted:
    """Declines every question, but for those that it fails on."""

    def __init__(self, monkeypatch, failing=()):
        self.queries, self.failing = [], failing
        monkeypatch.setattr("juryroom.cli.generalisation.load_system", lambda *_: self)

    def answer(self, query):
        self.queries.append(query)
        if query.question in self.failing:
            raise SystemFailure("The line is down.")
        return Reply("CANNOTANSWER")


def test_seeds_are_grouped_and_the_adversary_and_gaps_are_marked():
    rows = [
        "A,ferry.json,right.json,1,A",
        "A,ferry.json,half.json,2",
        "B,ferry.json,half.json",
        "B,sums.json,counted.json",
    ]
    grouped, single, sums = cells(rows, "--csv", "table.csv", "--plot", "table.svg")
    assert (grouped["exact_match"], grouped["runs"], grouped["adversary"]) == (75, 2, True)
    assert grouped["exact_match_sd"] == pytest.approx(50 / 2**0.5)
    assert (single["exact_match_sd"], single["adversary"]) == (None, False)
    assert (sums["f1"], sums["missing"], sums["signature"][:5]) == (pytest.approx(200 / 3), 1, "drop:")
    assert [row["adversary"] for row in csv.DictReader(Path("table.csv").read_text().splitlines())][:2] == [
        "true",
        "false",
    ]
    assert all(text in Path("table.svg").read_text() for text in ("75.0 ± 35.4†", "n = 2", "66.7‡"))
    assert "†75.0 ± 35.4 (n = 2)" in run(rows).stdout


def test_the_latex_compiles_and_fits_the_page_with_any_names():
    if not shutil.which("pdflatex"):
        unavailable("pdflatex is absent.")
    name = r"50% \bad_$name 模型 with a long tail"
    rows = [
        f"{name},ferry.json,{file}.json,{file},{name},,Natural #{number}"
        for number in range(6)
        for file in ("right", "half")
    ]
    assert run(rows, "--latex", "table.tex").exit_code == 0
    Path("paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{table}\end{document}"
    )
    log = subprocess.run(["pdflatex", "-halt-on-error", "paper"], capture_output=True, text=True, errors="replace")
    assert log.returncode == 0 and "Overfull" not in log.stdout, log.stdout
    assert Path("table.tex").read_text().count(r"$^{\dagger}75.0_{\pm 35.4}$") == 6


def test_a_failure_is_never_an_answer_and_the_next_call_goes_on(monkeypatch):
    rows = ["Live,second.json,kept.json,,,lexical"]
    Scripted(monkeypatch, ["Who is the captain?"])
    failed = run(rows)
    assert failed.exit_code == 1 and "The line is down" in failed.stderr
    mended = Scripted(monkeypatch)
    assert cells(rows)[0]["exact_match"] == 20  # it was right to decline once
    assert [(query.question, query.must_answer) for query in mended.queries] == [("Who is the captain?", False)]


def test_a_sample_is_the_same_for_every_system_and_has_its_own_row(monkeypatch):
    system = Scripted(monkeypatch)
    rows = ["A,ferry.json,right.json,1", "A,ferry.json,,,,lexical", "B,ferry.json,,,,lexical"]
    found = cells(rows, "--sample", "2")
    assert [(cell["sample"], cell["questions"], cell["runs"]) for cell in found] == [(None, 4, 1), (2, 2, 1), (2, 2, 1)]
    assert system.queries[:2] == system.queries[2:] and system.queries[0].must_answer


def test_a_dialogue_is_asked_with_its_gold_history_and_has_no_exact_match(monkeypatch):
    system = Scripted(monkeypatch)
    [cell] = cells(["A,chat.json,,,,lexical"])
    assert (cell["exact_match"], cell["f1"]) == (None, 50)
    assert [turn.answer for turn in system.queries[1].history] == ["leaves at nine"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["A,ferry.json,right.json", "A,ferry.json,half.json"], "line 3: A has this run on ferry already"),
        (["A,ferry.json,right.json,1", "A,ferry.json,right.json,2"], "two seeds"),
        (["A,ferry.json,right.json,,A", "B,ferry.json,half.json,,B"], "an earlier row"),
        (["A,ferry.json,right.json,,,,X", "A,sums.json,counted.json,,,,X"], "two gold files"),
        (["A,ferry.json"], 'give a file of "predictions"'),
        (["A,sums.json,right.json"], "none of the gold data's ids"),
        (["A,ferry.json,gone.json"], "doesn't exist"),
        (["A,ferry.json,right.json,,,,,bertscore"], "Choose from"),
        (["A,ferry.json,,,,oracle"], "no adapter"),
        (["A,ferry.json,kept.json,,,lexical", "B,ferry.json,kept.json,,,lexical"], "a file of its own"),
        (["A,ferry.json,,,,http:http://127.0.0.1:1/", "B,ferry.json,,,,http:http://127.0.0.1:2/"], "several servers"),
    ],
)
def test_a_faulty_list_gets_a_message(monkeypatch, rows, message):
    monkeypatch.setenv("JURYROOM_SYSTEM_KEY", "secret")
    Scripted(monkeypatch)
    result = run(rows)
    assert result.exit_code == 1 and message in result.stderr
