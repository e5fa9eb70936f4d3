import json
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.errors import InputError
from scoring.metrics import drop, metric_named, quac
from scoring.metrics.overlap import exact_match, f1, f1_fraction
from scoring.qa import SPAN_SEPARATOR
from tests import questions
from tests.questions import saved

RULES = st.sampled_from(["squad", "squad-1.1", "mlqa-es", "quales", "token-set"])
PHRASES = st.lists(st.sampled_from(["The", "la", "río", "¿qué?", "a", "3.5", "ferry,", "-", "x"])).map(" ".join)


def scored(name, gold_file, *prediction_files, **options):
    metric = metric_named(name, **options)
    gold = metric.read_gold(gold_file)
    texts = [metric.read_predictions(path, gold).texts for path in prediction_files]
    return [{key: each.value for key, each in metric.score_one(gold, run).measures.items()} for run in texts]


def expected(folder):
    return json.loads((folder / "expected.json").read_text())


def assert_matches(scores, reference, **names):
    names = names or {"exact_match": "exact_match", "f1": "f1"}
    assert {key: scores[key] for key in names} == pytest.approx(
        {key: reference[theirs] for key, theirs in names.items()}, abs=1e-9
    )


@pytest.mark.parametrize(
    ("rule", "prediction", "reference", "match", "overlap"),
    [
        ("squad", "The  Ferry!", "a ferry", True, 1),
        ("squad", "red red boat", "red boat", False, 0.8),
        ("squad", "“ferry”", "ferry", False, 0),
        ("squad", "", "the", True, 1),
        ("squad-1.1", "", "the", True, 0),
        ("mlqa-es", "¿El río?", "río", True, 1),
        ("mlqa-es", "", "", True, 0),
        ("quales", "", "", True, 1),
        ("quales", "rio", "río", False, 0),
        ("quales", "ri\u0301o", "«un río»", True, 1),
        ("quales", "US$ 5", "us 5", True, 1),
        ("token-set", "The ferry", "the ferry", False, 1),
        ("token-set", "red red boat", "red boat.", False, 0.5),
        ("token-set", "", "", True, 0),
    ],
)
def test_each_rule_compares_two_answers(rule, prediction, reference, match, overlap):
    assert (exact_match(prediction, reference, rule), f1(prediction, reference, rule)) == (match, overlap)


def test_forty_percent_is_exact():
    assert f1_fraction("ferry", "one old grey ferry") == Fraction(2, 5)


@given(PHRASES, PHRASES, RULES)
def test_f1_is_symmetric_bounded_and_blind_to_order(first, second, rule):
    assert 0 <= f1(first, second, rule) == f1(second, first, rule) <= 1
    assert f1(" ".join(reversed(first.split())), second, rule) == f1(first, second, rule)


@pytest.mark.parametrize(
    ("prediction", "reference", "result"),
    [
        (["80.0"], ["80"], (True, 1)),
        (["81 cars"], ["80 cars"], (False, 0)),
        (["80"], ["80 cars"], (False, 0.67)),
        (["Bravo", "Skarra"], ["Skarra", "Bravo"], (True, 1)),
        (["Skarra"], ["Skarra", "Bravo"], (False, 0.5)),
        (["Skarra", "Skarra"], ["Skarra"], (False, 0.5)),
        (["ice-cold"], ["ice cold"], (True, 1)),
    ],
)
def test_drop_pairs_spans_and_insists_on_numbers(prediction, reference, result):
    assert drop.compare(SPAN_SEPARATOR.join(prediction), SPAN_SEPARATOR.join(reference)) == result


def test_quac_leaves_each_reference_out_in_turn():
    assert quac.model_f1("at nine", ["at nine", "leaves at nine"]) == pytest.approx((0.8 + 1) / 2)
    assert quac.human_f1(["at nine", "leaves at nine"]) == pytest.approx(0.8)
    assert quac.model_f1("cannotanswer", ["CANNOTANSWER"]) == 0


def test_a_missing_answer_is_not_taken_for_declining(tmp_path):
    gold = saved(tmp_path, questions.squad_2())
    silent = saved(tmp_path, questions.RIGHT, "silent.json")
    declining = saved(tmp_path, questions.RIGHT | {"fare": ""}, "declining.json")
    assert [each["exact_match"] for each in scored("squad", gold, silent, declining)] == [80, 100]


@pytest.mark.parametrize(
    ("name", "layout", "texts", "warning"),
    [
        ("mlqa-es", "QuALES", {"1": "lunes", "2": "CANNOTANSWER"}, "scored as an ordinary word"),
        ("quac", "QuAC", {"C_1_q#1": "cannotanswer"}, "answer exactly CANNOTANSWER"),
        ("drop", "SQuAD 2.0", questions.RIGHT, "without an answer as 0"),
    ],
)
def test_points_lost_to_a_convention_are_warned_of(tmp_path, name, layout, texts, warning):
    metric = metric_named(name)
    [given] = metric.score_one(metric.read_gold(saved(tmp_path, questions.LAYOUTS[layout]())), texts).warnings
    assert warning in given


def test_a_mark_of_no_answer_that_overrules_an_answer_is_warned_of(tmp_path):
    row = {"id": "1", "context": "At nine.", "question": "When?", "answer": "nine", "is_impossible": True}
    [warning] = metric_named("squad").read_gold(saved(tmp_path, [row])).warnings
    assert "have an answer (1) count as having none" in warning
    assert not metric_named("squad").read_gold(saved(tmp_path, [row | {"answer": ""}])).warnings


def test_split_accents_are_warned_of_where_they_cost_points(tmp_path):
    path = saved(tmp_path, [{"id": "1", "context": "Un río.", "question": "¿Qué?", "answer": "río"}])
    for name, f1_score, warnings in (("mlqa-es", 0, 1), ("quales", 100, 0)):
        scores = metric_named(name).score_one(metric_named(name).read_gold(path), {"1": "ri\u0301o"})
        assert (scores.measures["f1"].value, len(scores.warnings)) == (f1_score, warnings)


@pytest.mark.parametrize("layout", questions.LAYOUTS)
def test_the_file_for_entrants_has_every_question_and_no_answer(tmp_path, layout):
    metric = metric_named("squad")
    gold = metric.read_gold(saved(tmp_path, questions.LAYOUTS[layout]()))
    suffix, content = metric.without_references(gold)
    (public := tmp_path / f"public{suffix}").write_bytes(content)
    assert all(question.id.encode() in content for _, question in gold.content.questions())
    assert b'answer"' not in content and b'answers"' not in content and b"is_impossible" not in content
    with pytest.raises(InputError, match="no answers to score against"):
        metric.read_gold(public)


def test_squad_matches_both_official_scorers(real_data):
    folder = real_data / "squad"
    old, new = expected(folder)["dev-v1.1-subset.json"], expected(folder)["dev-v2.0-subset.json"]["pred_bert.json"]
    results = scored("squad", folder / "dev-v1.1-subset.json", *(folder / name for name in old))
    for scores, reference in zip(results, old.values(), strict=True):
        assert_matches(scores, reference)
    [scores] = scored("squad", folder / "dev-v2.0-subset.json", folder / "pred_bert.json")
    parts = {"has_answer_f1": "HasAns_f1", "has_answer_exact_match": "HasAns_exact", "no_answer_f1": "NoAns_f1"}
    assert_matches(scores, new, exact_match="exact", f1="f1", **parts)


def test_adversarial_qa_matches_nested_and_as_flat_rows(real_data):
    folder = real_data / "adversarialqa"
    references = expected(folder)
    results = scored("squad", folder / "dev.json", *(folder / f"pred_{name}.json" for name in references))
    for scores, reference in zip(results, references.values(), strict=True):
        assert_matches(scores, reference)
    metric = metric_named("squad")
    golds = [metric.read_gold(folder / name) for name in ("dev.json", "dev_hf_rows_200.jsonl")]
    texts = metric.read_predictions(folder / "pred_SquadFinetuned.json", golds[0]).texts
    nested, flat = (metric.score_one(gold, texts).measures["f1"].per_item for gold in golds)
    assert len(flat) == 200 and flat.items() <= nested.items()


def test_mrqa_drop_and_xquad_match_their_scorers(real_data):
    [scores] = scored(
        "squad", real_data / "mrqa/SQuAD_dev_sample.jsonl.gz", real_data / "mrqa/pred_baseline_squad.json"
    )
    assert_matches(scores, expected(real_data / "mrqa")["SQuAD_real_baseline"])
    [scores] = scored("drop", real_data / "drop/drop_native_sample.json", real_data / "drop/pred_synthetic.json")
    percent = {key: 100 * value for key, value in expected(real_data / "drop").items()}
    assert_matches(scores, percent, exact_match="em", f1="f1")
    for name, theirs in (("mlqa-es", "mlqa_es"), ("squad", "squad_v1.1")):
        [scores] = scored(name, real_data / "xquad/xquad.es.json", real_data / "xquad/pred_synthetic.json")
        assert_matches(scores, expected(real_data / "xquad")[theirs])


def test_quales_gives_its_reference_figure(real_data):
    folder = real_data / "quales"
    [scores] = scored("quales", folder / "dataset_covid_qa_dev_gold.json", folder / "pred_synthetic_dev.json")
    assert scores["exact_match"] == pytest.approx(52.523, abs=0.0005)


@pytest.mark.parametrize(("part", "file"), [("val_300", "val_300.json"), ("full", "val_v0.2.full.json.gz")])
def test_quac_matches_the_official_scorer(real_data, part, file):
    folder = real_data / "quac"
    references = expected(folder)
    results = scored("quac", folder / file, *(folder / f"pred_{name}.jsonl" for name in references))
    names = {"f1": "f1", "heq_q": "HEQ", "heq_d": "DHEQ", "unfiltered_f1": "unfiltered_f1"}
    for scores, reference in zip(results, references.values(), strict=True):
        assert_matches(scores, reference[part], unanswerable_accuracy="unanswerable_acc", **names)
        assert f"Human F1: {scores['human_f1']:.1f}" in reference[part]["stdout"]
