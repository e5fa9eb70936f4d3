import json

import pytest
from click.testing import CliRunner

from juryroom.cli import main
from tests.dialogues import canard_file, follower_reply, quac_file
from tests.model_server import completion, model_server


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gold.json").write_bytes(quac_file(3))
    (tmp_path / "canard.json").write_bytes(canard_file(2))
    return lambda line, **environment: CliRunner().invoke(main, line.split(), env=environment, catch_exceptions=False)


@pytest.fixture
def spec():
    with model_server(follower_reply) as server:
        yield f"http:{server.url}"


@pytest.mark.parametrize(("protocol", "right"), [("gold", 2), ("pred", 1), ("rewrite", 2), ("replace", 1)])
def test_the_contracts_form_works_for_every_protocol(run, spec, protocol, right):
    done = run(f"convqa gold.json --system {spec} --protocol {protocol} --limit 2 --json")
    report = json.loads(done.stdout)
    assert [report["scores"][key] for key in ("f1", "heq_q", "heq_d")] == pytest.approx([100 * right / 3] * 2 + [0])
    assert f"protocol:{protocol}|system:{spec}|dialogues:2" in report["signature"]
    assert ("same as pred" in done.stderr) == bool(report["warnings"]) == (protocol == "replace")


def test_saved_predictions_score_the_same_and_missing_rewrites_are_counted(run, spec):
    done = run(
        f"convqa gold.json --system {spec} --protocol replace --rewrites canard.json --predictions p.jsonl --json"
    )
    assert json.loads(done.stdout)["scores"]["f1"] == pytest.approx(100 * 5 / 9)
    assert "3 of the 9 questions have no rewrite" in done.stderr
    assert (
        json.loads(run("score gold.json p.jsonl --metric quac --json").stdout)["scores"]
        == json.loads(done.stdout)["scores"]
    )


def test_several_systems_are_compared_and_their_turns_saved(run, spec, tmp_path):
    done = run(f"convqa gold.json --system {spec} --system lexical --protocol all --turns turns.jsonl")
    turns = [json.loads(line) for line in (tmp_path / "turns.jsonl").read_text().splitlines()]
    assert len(turns) == 2 * 4 * 9
    mended = [
        turn["asked"] for turn in turns if (turn["system"], turn["protocol"]) == (spec, "rewrite") and turn["invalid"]
    ]
    assert mended == ["Did Salt Roads sell well?"] * 3
    assert "66.67" in done.stdout
    assert " minus " in done.stdout


def test_each_key_goes_to_its_own_server(run):
    with model_server(follower_reply) as system, model_server(lambda call: completion("Salt Roads")) as chat:
        line = (
            f"convqa gold.json --system http:{system.url} --protocol rewrite --resolver chat:openai:m@{chat.url} --json"
        )
        done = run(line, JURYROOM_SYSTEM_KEY="system-secret", JURYROOM_RESOLVER_KEY="resolver-secret")
        both = run(f"{line} --system http:{chat.url}", JURYROOM_SYSTEM_KEY="system-secret")
    assert {call.headers["Authorization"] for call in system.calls} == {"Bearer system-secret"}
    assert {call.headers["Authorization"] for call in chat.calls} == {"Bearer resolver-secret"}
    assert json.loads(done.stdout)["invalid"] >= 3
    assert "secret" not in done.output
    assert "several servers" in both.stderr


def test_a_failing_system_gets_no_score(run):
    with model_server(lambda call: (400, {"error": "too long"})) as server:
        done = run(f"convqa gold.json --system http:{server.url} --protocol gold --json")
    assert (done.exit_code, done.stdout) == (1, "")
    assert "too long" in done.stderr


@pytest.mark.parametrize(
    ("rest", "reason"),
    [
        ("--system oracle", "no adapter called"),
        ("--system rules", "doesn't answer questions"),
        ("--system extractive", "Name the model"),
        ("--system lexical --option depth=2", "no option 'depth'"),
        ("--system lexical --option depth", "NAME=VALUE"),
        ("--system lexical --resolver spanbert", "no resolver called"),
        ("--system lexical --resolver chat:lexical", "doesn't write text"),
        ("--system lexical --rewrites gold.json", "no CANARD record"),
        ("--system lexical --protocol pred --predictions p.jsonl", "holds one run"),
        ("--system lexical --turns nowhere/t.jsonl", "no folder"),
        ("--system lexical --limit 0", "--limit"),
    ],
)
def test_bad_input_is_explained(run, rest, reason):
    done = run(f"convqa gold.json --protocol rewrite {rest}")
    assert done.exit_code != 0
    assert reason in done.stderr
