import json

import pytest

from scoring.dataflow.conversation import Conversation
from scoring.dataflow.dialogues import own_programs
from scoring.dataflow.evaluation import DialogueResult, evaluate, operation_of
from scoring.dataflow.files import read_benchmark
from scoring.dataflow.report import summarise
from scoring.metrics import metric_named
from scoring.systems.base import Exchange, Reply, SystemFailure
from tests.calendar_programs import CANCEL_VET, DIALOGUES, LONGER, PREDICTIONS, SWIM, line, saved


@pytest.fixture
def read(tmp_path):
    return lambda dialogues=DIALOGUES: read_benchmark(saved(tmp_path / "gold.jsonl", dialogues))


def verdicts(result):
    return [(turn.exact_match, turn.same_calendar, turn.correct) for turn in result.turns]


def test_execution_forgives_other_words_and_exact_match_only_spacing(read):
    swim, vet = (evaluate(dialogue, PREDICTIONS) for dialogue in read())
    assert verdicts(swim) == [(False, True, True), (False, False, False)]
    assert verdicts(vet) == [(False, True, False), (True, True, True)]
    assert DialogueResult.model_validate_json(swim.model_dump_json()) == swim


def test_an_error_carries_forward_and_both_sides_are_kept(read):
    wrong = evaluate(read()[0], {"swim:1": SWIM.replace("PM", "AM"), "swim:2": LONGER}).turns[1]
    assert (wrong.exact_match, wrong.correct) == (True, False)
    assert line(wrong.reference.difference.changed[0].after) == "swim 08-24 22:00-08-25 00:00"
    assert line(wrong.prediction.difference.changed[0].after) == "swim 08-24 10:00-12:00"
    assert list(map(line, wrong.mismatch.changed[0])) == ["swim 08-24 22:00-08-25 00:00", "swim 08-24 10:00-12:00"]


def test_a_faulty_program_is_wrong_even_where_nothing_was_to_change(read):
    assert verdicts(evaluate(read()[1], {"vet:1": "Nope()"}))[0] == (False, False, False)


def test_the_files_expectations_outrank_its_program(read):
    spaced = "No  such event\nfound on your calendar."
    turns = [
        {"program": "FindEvents(Event?())", "response": spaced, "calendar_after": []},
        {"program": SWIM, "calendar_after": []},
        {"program": "Nope()"},
    ]
    (dialogue,) = read([{"id": "d", "turns": turns}])
    result = evaluate(dialogue, own_programs([dialogue]))
    assert [turn.correct for turn in result.turns] == [True, False, False]
    broken, astray = summarise([result]).warnings
    assert "can't be run" in broken and "'d:3'" in broken
    assert "doesn't give the expected" in astray and "'d:2'" in astray


def test_a_skipped_turn_runs_its_reference_and_is_not_scored(read):
    (dialogue,) = read([{"id": "d", "turns": [{"program": SWIM, "skip": True}, {"program": LONGER}]}])
    assert [(turn.id, turn.correct) for turn in evaluate(dialogue, {"d:2": LONGER}).turns] == [("d:2", True)]


def test_a_parser_hears_the_replies_to_its_own_programs_and_may_fail(read):
    class Parser:
        heard = []

        def answer(self, query):
            self.heard.append(query.history)
            if "vet" in query.question:
                raise SystemFailure("No answer.")
            return Reply("FenceScope()")

    swim, vet = read()
    assert evaluate(swim, Parser()).turns[0].parse_ms is not None
    assert Parser.heard == [(), (Exchange(swim.turns[0].utterance, "Sorry, I can't handle this type of request."),)]
    with pytest.raises(SystemFailure):
        evaluate(vet, Parser())


@pytest.mark.parametrize(
    ("program", "ours", "dfees"),
    [
        (CANCEL_VET, "DeleteEvent", "FindEvent"),
        ("DeleteEvent(has_subject(CreateEvent))", "DeleteEvent", "CreateEvent"),
        ("do(CreateEvent(Event?()), UpdateEvent(Event?(), Event?()))", "UpdateEvent", "UpdateEvent"),
        (":start(FindLastEvent(Event?()))", "FindEvent", "Others"),
        ("FindNumNextEvent(", "FindEvent", "FindEvent"),
        ("AcceptSuggestion()", "Others", "Others"),
    ],
)
def test_operations(program, ours, dfees):
    assert (operation_of(program), operation_of(program, dfee_rule=True)) == (ours, dfees)


def test_the_report_has_a_row_for_each_group_and_operation(read):
    results = [evaluate(dialogue, PREDICTIONS) for dialogue in read()]
    report = summarise(results)
    assert report.scores == {"execution_accuracy": 50, "exact_match": 25, "calendar_accuracy": 75}
    assert [(row.group, row.operation, row.turns, round(row.execution_accuracy, 1)) for row in report.rows] == [
        ("all", "All", 4, 50),
        ("all", "CreateEvent", 1, 100),
        ("all", "FindEvent", 1, 0),
        ("all", "UpdateEvent", 1, 0),
        ("all", "DeleteEvent", 1, 100),
        ("non_temporal", "All", 3, 66.7),
        ("non_temporal", "CreateEvent", 1, 100),
        ("non_temporal", "FindEvent", 1, 0),
        ("non_temporal", "DeleteEvent", 1, 100),
        ("temporal", "All", 1, 0),
        ("temporal", "UpdateEvent", 1, 0),
    ]
    assert (report.errors, report.parser_latency, report.warnings) == (1, None, ())
    dfees = summarise(results, dfee_categories=True)
    assert (dfees.rows[2].operation, dfees.rows[2].turns) == ("FindEvent", 2)
    assert dfees.signature != report.signature


def test_the_metric_scores_runs_and_gives_entrants_no_answer(tmp_path):
    metric = metric_named("dataflow")
    answered = {"utterance": "Swim", "program": SWIM, "response": "Done", "calendar_after": []}
    suffix, content = metric.without_references(metric.read_gold(saved(tmp_path / "a", [{"turns": [answered]}])))
    assert (suffix, json.loads(content)["turns"]) == (".jsonl", [{"id": "1:1", "utterance": "Swim"}])

    gold = metric.read_gold(saved(tmp_path / "gold.jsonl"))
    assert gold.clusters == {"swim:1": "swim", "swim:2": "swim", "vet:1": "vet", "vet:2": "vet"}
    measures = metric.score(gold, {"ours": PREDICTIONS}, lambda share: None)["ours"].measures
    assert measures["execution_accuracy"].per_item == {"swim:1": 100, "swim:2": 0, "vet:1": 0, "vet:2": 100}
    assert measures["temporal_execution_accuracy"].value == 0
    assert set(measures) == {*metric.measures, *metric.details}


def own_turns(path):
    dialogues = read_benchmark(path)
    programs = own_programs(dialogues)
    return [turn for dialogue in dialogues for turn in evaluate(dialogue, programs).turns]


def test_dfees_samples(real_data):
    turns = own_turns(real_data / "dataflow" / "samples")
    assert (len(turns), sum(turn.temporal for turn in turns)) == (16, 8)
    assert all(turn.same_calendar for turn in turns)
    # The last sample words its reply as no other does, and as DFEE itself doesn't.
    assert [turn.same_reply for turn in turns] == [True] * 15 + [False]


@pytest.mark.parametrize("name, count", [("oracle.jsonl", 308), ("oracle-2.jsonl", 35)])
def test_every_turn_that_dfee_executed_comes_out_the_same_to_the_letter(real_data, name, count):
    turns = own_turns(real_data / "dataflow" / name)
    assert len(turns) == count
    assert [turn.id for turn in turns if not turn.correct or turn.reference.reply != turn.prediction.reply] == []


def test_real_programs_run_or_get_a_located_error(real_data):
    count, faults = 0, []
    for text in (real_data / "dataflow" / "smcalflow_calendar.jsonl").read_text().splitlines():
        conversation = Conversation()
        for turn in json.loads(text)["turns"]:
            if turn["calendar"]:
                count += 1
                if error := conversation.run(turn["program"]).error:
                    assert 0 <= error.start <= error.end <= len(turn["program"])
                    faults.append(error.kind)
    assert count == 10_707
    assert (faults.count("syntax"), faults.count("unknown"), faults.count("limit")) == (1, 9, 0)
    assert len(faults) <= 20
