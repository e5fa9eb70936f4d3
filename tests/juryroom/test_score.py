import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from juryroom.cli import main
from tests.questions import HALF_RIGHT, RIGHT, quac, saved, squad


def score(line):
    return CliRunner().invoke(main, ["score", *line.split()], catch_exceptions=False)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path, squad())
    saved(tmp_path, RIGHT, "right.json")
    saved(tmp_path, HALF_RIGHT, "half.json")


def test_the_contracts_json_comes_without_a_database_or_a_model():
    code = "import sys; from juryroom.cli import main; main(standalone_mode=False); "
    code += "assert not {'django', 'torch', 'scipy', 'matplotlib'} & set(sys.modules)"
    arguments = ["score", "gold.json", "half.json", "--metric", "squad", "--json"]
    output = json.loads(subprocess.check_output([sys.executable, "-c", code, *arguments]))
    assert output["scores"] == pytest.approx({"exact_match": 50, "f1": 200 / 3})
    assert output["signature"].startswith("squad-1.1:") and output["intervals"]["f1"]["low"] < 200 / 3


def test_quac_has_its_three_measures(tmp_path):
    saved(tmp_path, quac())
    saved(tmp_path, {"qid": ["C_1_q#0", "C_1_q#1"], "best_span_str": ["at nine", "late"]}, "dialogue.jsonl")
    scores = json.loads(score("gold.json dialogue.jsonl --metric quac --json").stdout)["scores"]
    assert (scores["f1"], scores["heq_q"], scores["heq_d"]) == pytest.approx((45, 50, 0))


def test_several_files_are_compared_item_by_item():
    output = json.loads(score("gold.json right.json half.json --metric squad --json --per-item --items i.csv").stdout)
    assert [(each["measure"], each["system"], each["other"]) for each in output["tests"]] == [
        ("f1", "right", "half"),
        ("exact_match", "right", "half"),
    ]
    assert output["tests"][1]["difference"] == 50
    assert output["systems"][1]["per_item"]["exact_match"] == {"when": 100, "who": 0, "year": 100, "what": 0}
    rows = list(csv.DictReader(Path("i.csv").read_text().splitlines()))
    assert [row["exact_match"] for row in rows if row["item"] == "who"] == ["100.0", "0.0"]
    text = score("gold.json right.json half.json --metric squad --per-item").stdout
    assert "EM: right minus half" in text and "half: who" in text


def test_files_of_one_name_are_told_apart(tmp_path):
    (tmp_path / "other").mkdir()
    saved(tmp_path / "other", HALF_RIGHT, "right.json")
    systems = json.loads(score("gold.json right.json other/right.json --metric squad --json").stdout)["systems"]
    assert {each["system"]: each["scores"]["exact_match"] for each in systems} == {
        "right.json": 100,
        str(Path("other/right.json")): 50,
    }


def test_missing_unknown_and_repeated_ids_are_warned_of():
    Path("odd.json").write_text('{"who": "x", "who": "Ines Bravo", "why": "x"}')
    result = score("gold.json odd.json --metric squad --json --option version=2.0")
    output = json.loads(result.stdout)
    assert (output["scores"]["f1"], output["missing"], output["signature"][:9]) == (25, 3, "squad-2.0")
    assert all(ids in result.stderr for ids in ("3 ('when', 'year', 'what')", "1 ('why')", "1 ('who')"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("gold.json other.json --metric squad", "none of the gold data's ids"),
        ("right.json gold.json --metric squad", "no known layout"),
        ("gold.json right.json --metric bleu", "token-set"),
        ("gold.json right.json --metric squad --idf", "no such option"),
        ("gold.json right.json --metric squad --option name=x", "no such option"),
        ("gold.json right.json --metric squad --option version", "NAME=VALUE"),
        ("gold.json right.json --metric bertscore --precision half", "bfloat16"),
        ("gold.json right.json --metric bertscore", '"utterances" is missing'),
        ("gold.json right.json --metric squad --items nowhere/i.csv", "no folder"),
    ],
)
def test_bad_input_gets_a_message(line, message):
    Path("other.json").write_text('{"elsewhere": "x"}')
    result = score(line + " --json")
    assert (result.exit_code != 0, result.stdout, message in result.stderr) == (True, "", True)
