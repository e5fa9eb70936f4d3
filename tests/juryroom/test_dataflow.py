import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from juryroom.cli import main
from scoring.systems.base import Reply, SystemFailure
from tests.calendar_programs import DIALOGUES, PREDICTIONS, SWIM, event, saved


def juryroom(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path / "gold.jsonl")
    Path("programs.json").write_text(json.dumps(PREDICTIONS))


@pytest.mark.slow
def test_run_gives_the_contracts_lines_without_a_database():
    saved(Path("two.jsonl"), [{"id": "a", "turns": [{"program": "Nope("}, {"program": SWIM}]}, DIALOGUES[1]])
    code = "import sys; from juryroom.cli import main; main(standalone_mode=False); "
    code += "assert not {'django', 'torch', 'scipy', 'matplotlib'} & set(sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", code, "dataflow", "run", "two.jsonl", "--json"])
    first, second = map(json.loads, output.splitlines())
    assert (first["id"], second["id"]) == ("a", "vet")
    assert (first["turns"][0]["error"]["column"], first["turns"][0]["calendar_after"]) == (6, [])
    assert first["turns"][1] == {
        "response": "I've put that on your calendar. swim starting tomorrow at 22:00 lasting 30 minutes",
        "calendar_after": [event("swim", "08-24", "22:00", "22:30")],
    }


def test_run_is_blind_to_what_the_file_expects():
    wrong = {"response": "Done.", "calendar_after": [event("decoy", "08-24", "09:00", "10:00")]}
    saved(Path("wrong.jsonl"), [each | {"turns": [turn | wrong for turn in each["turns"]]} for each in DIALOGUES])
    output = juryroom("dataflow run gold.jsonl --json").stdout
    assert "swim starting tomorrow" in output
    assert juryroom("dataflow run wrong.jsonl --json").stdout == output


def test_run_prints_a_transcript_at_any_time_with_or_without_confirmation():
    assert (
        "+ 2030-01-02 22:00:00 to 2030-01-02 22:30:00  swim"
        in juryroom("dataflow run gold.jsonl --now 2030-01-01").stdout
    )
    assert "Agent:   Really delete this event? vet" in juryroom("dataflow run gold.jsonl --confirm").stdout


def test_eval_and_score_agree_on_a_file_of_programs():
    result = juryroom("dataflow eval gold.jsonl --programs programs.json --turns turns.jsonl --json")
    scores = json.loads(result.stdout)["scores"]
    assert scores == {"execution_accuracy": 50, "exact_match": 25, "calendar_accuracy": 75}
    assert "'swim:2'" in result.stderr
    turns = map(json.loads, Path("turns.jsonl").read_text().splitlines())
    assert [turn["id"] for turn in turns if not turn["correct"]] == ["swim:2", "vet:1"]
    scored = json.loads(juryroom("score gold.jsonl programs.json --metric dataflow --json").stdout)["scores"]
    assert scores.items() <= scored.items()


def test_eval_prints_three_tables():
    output = juryroom("dataflow eval gold.jsonl --offline --dfee-categories").stdout
    assert all(title in output for title in ("All turns", "Non-temporal turns", "Temporal turns", "categories:dfee"))
    assert output.count("100.0") > 20 and "DeleteEvent" not in output


def test_eval_asks_a_parser_and_stops_if_it_fails(monkeypatch):
    class Parser:
        def answer(self, query):
            print("Loading...")
            if "Friday" in query.question:
                raise SystemFailure("It timed out.")
            return Reply(SWIM)

    monkeypatch.setattr("juryroom.cli.dataflow.load_system", lambda spec, options, key: Parser())
    report = json.loads(juryroom("dataflow eval gold.jsonl --parser python:ours --limit 1 --json").stdout)
    assert (report["parser"], report["turns"], report["scores"]["exact_match"]) == ("python:ours", 2, 50)
    assert report["parser_latency"] is not None
    failed = juryroom("dataflow eval gold.jsonl --parser python:ours --json")
    assert (failed.exit_code, failed.stdout) == (1, "")
    assert "It timed out. Nothing was scored" in failed.stderr


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("eval gold.jsonl", "Say where the programs come from"),
        ("eval gold.jsonl --offline --parser rules", "Say where the programs come from"),
        ("eval gold.jsonl --parser lexical", "doesn't write programs"),
        ("eval gold.jsonl --parser rules --option beams", "NAME=VALUE"),
        ("eval gold.jsonl --offline --turns nowhere/turns.jsonl", "no folder"),
        ("run gold.jsonl programs.json --json", 'programs.json, line 1: the field "turns" is missing'),
    ],
)
def test_bad_input_gets_a_message_and_no_output(line, says):
    result = juryroom(f"dataflow {line}")
    assert (result.exit_code, result.stdout) == (1, "")
    assert says in result.stderr
