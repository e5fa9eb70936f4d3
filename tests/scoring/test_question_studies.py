"""The statistics of adversarial and span studies, against values worked out by hand."""

import csv
from collections import Counter, defaultdict
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.metrics.overlap import f1_fraction
from scoring.qa import Answer, Passage
from scoring.questions import adversarial, agreement
from scoring.questions.adversarial import Check, Rules, Try
from scoring.questions.agreement import Annotated, Given
from scoring.questions.gold import accord, by_majority
from scoring.questions.matching import above, overlap
from scoring.questions.splits import split_by_article
from scoring.questions.tables import fooling_tables

RULES = Rules("squad", Decimal(40), 2, False)
PHRASES = st.lists(st.sampled_from(["the", "la", "mill", "Mill,", "¿río?", "red"]), min_size=1).map(" ".join)


def test_exactly_the_threshold_is_not_above_it_though_floats_say_so():
    precision, recall = 2 / 5, 2 / 5
    assert 2 * precision * recall / (precision + recall) > 0.4
    assert not above(overlap("b c d e f", "b c g h i", "squad"), Decimal(40))
    assert above(overlap("b c d e f", "b c g h i", "squad"), Decimal("39.99"))


@given(PHRASES, PHRASES, st.sampled_from(["squad", "quales"]))
def test_overlap_is_the_published_scorers(first, second, rule):
    assert overlap(first, second, rule) == 100 * f1_fraction(first, second, rule)


def test_scripts_without_spaces_are_compared_by_character():
    assert (overlap("北京市。", "北京", "any-language"), overlap("北京市", "北京", "squad")) == (80, 0)
    assert overlap("", "the", "squad") == 0  # "not in the text" is no span, however few words that has


def attempt(number, writer, won, *checks):
    given = [Check("validator", answer, answer != "barn", 5) for answer in checks]
    return Try(str(number), "model", writer, f"p{number % 2}", "old mill", won, 30, given)


def test_fooling_figures():
    outcomes = [(True, "old mill"), (True, "mill"), (True, "barn", "old mill"), (True, "barn", "barn"), (True, "barn")]
    outcomes += [(False,)] * 5 + [(None,)]
    tries = [attempt(number, "ab"[number > 1], *outcome) for number, outcome in enumerate(outcomes)]
    analysis = adversarial.analyse(tries, RULES, simulated=False)
    (model,) = analysis.systems
    assert (model.tries, model.unanswered, model.wins, model.validated, model.rejected, model.pending) == (
        10,
        1,
        5,
        3,
        1,
        1,
    )
    assert [each.value for each in (model.fooling_rate, model.validated_fooling_rate, model.answerability)] == [
        50,
        30,
        75,
    ]
    assert (model.tries_per_win, model.seconds_per_win, model.seconds_per_validated_win) == (2, 60, 100)
    assert (model.human_exact_match.value, model.human_f1.value) == (20, pytest.approx((100 + 200 / 3) / 5))
    assert model.validated_human_f1.value == pytest.approx((100 + 200 / 3) / 3)
    assert model.fooling_rate.low < 50 < model.fooling_rate.high and "await validation: 1" in analysis.warnings[0]
    assert [(each.name, each.fooling_rate.value) for each in analysis.writers] == [("a", 100), ("b", 37.5)]
    (row,) = csv.DictReader(fooling_tables(analysis)["models.csv"].decode().splitlines())
    assert (row["answerability"], row["answerability_count"], row["simulated"]) == ("75.0", "4", "false")


def test_a_writer_whose_wins_nobody_can_answer_is_flagged_and_their_validators_are_not():
    tries = [attempt(number, "writer", True, "barn", "barn") for number in range(8)]
    flags = {each.rater: each.flags for each in adversarial.check_raters(tries, RULES)}
    assert flags == {"writer": ["unanswerable-questions"], "validator": []}


def question(number, *answers):
    return Annotated(str(number), f"p{number}", [Given(f"r{place}", text, 9) for place, text in enumerate(answers)])


def test_agreement_figures():
    analysis = agreement.analyse([question(1, "mill", "mill", "old mill"), question(2, "", "", "barn")], "squad", False)
    assert (analysis.pairwise.exact_match.value, analysis.pairwise.f1.value) == pytest.approx((100 / 3, 500 / 9))
    assert (analysis.pairwise_spans.f1.value, analysis.pairwise_spans.f1.count) == (pytest.approx(700 / 9), 1)
    assert analysis.human.f1.value == pytest.approx((800 / 9 + 200 / 3) / 2)
    assert analysis.answerability_alpha == pytest.approx(1 - 5 * 1 / (4 * 2))  # 1 − (n − 1)·o₀₁ / (n₀·n₁)
    assert [each.f1 for each in analysis.annotators] == pytest.approx([100, 100, 100 / 3])
    assert (analysis.with_file.f1, analysis.open_disputes) == (None, 1)


def test_agreement_that_cannot_be_computed_is_missing():
    alone, unanimous = (agreement.analyse([question(1, *said)], "squad", False) for said in (["a"], ["b", "b"]))
    assert (alone.pairwise.f1, alone.answerability_alpha, unanimous.answerability_alpha) == (None, None, None)
    assert "Everyone found an answer" in unanimous.alpha_missing


def test_an_annotator_who_agrees_with_nobody_is_flagged():
    checks = agreement.check_raters([question(number, "mill", "mill", "barn") for number in range(10)], "squad")
    assert [each.flags for each in checks] == [[], [], ["low-agreement"]]


@pytest.mark.parametrize(
    ("answers", "expected", "gold"),
    [
        (["the mill", "mill."], "same-span", ["the mill", "mill."]),
        (["old mill", "mill", "mill"], "boundaries", ["mill", "old mill"]),
        (["mill", "barn"], "different", None),
        (["mill", ""], "answerability", None),
        (["mill", "mill", ""], "answerability", ["mill"]),
        (["mill", "", ""], "answerability", []),
        (["", ""], "no-answer", []),
    ],
)
def test_accord_and_majority(answers, expected, gold):
    unplaced = [Answer(text) for text in answers]
    assert accord(unplaced, "squad") == expected
    found = by_majority(unplaced, "squad")
    assert (None if found is None else [each.text for each in found]) == gold


GAME = "Kony Ealy made 136 tackles in 136 games"
NAME, NUMBER, LATER = Answer("Kony Ealy", 0), Answer("136", 15), Answer("136", 30)
LONGER, WHOLE = Answer("136 tackles", 15), Answer(GAME[:26], 0)


@pytest.mark.parametrize(
    "answers, expected, gold",
    [
        ([NAME, NUMBER, NUMBER], "different", (NUMBER,)),
        ([NAME, NUMBER, LONGER], "different", (NUMBER, LONGER)),
        ([NAME, WHOLE, NUMBER, NUMBER], "different", (NUMBER, WHOLE)),
        ([NAME, WHOLE, NUMBER], "different", None),
        ([NAME, NUMBER], "different", None),
        ([NUMBER, Answer("")], "answerability", None),
        ([LATER, NUMBER, NUMBER], "places", (NUMBER,)),
        ([LATER, NUMBER], "places", (LATER, NUMBER)),
        ([NAME, LATER, NUMBER], "different", (LATER, NUMBER)),
        ([NUMBER, LONGER, LONGER], "boundaries", (LONGER, NUMBER)),
        ([NUMBER, Answer("136")], "same-span", (NUMBER, Answer("136"))),
    ],
)
def test_an_outvoted_answer_or_place_is_not_gold(answers, expected, gold):
    assert (accord(answers, "squad"), by_majority(answers, "squad")) == (expected, gold)


@given(st.lists(st.integers(0, 30), min_size=1, max_size=80), st.integers(0, 9))
def test_no_article_is_in_two_splits(articles, seed):
    titles = [f"Article_{each}" if place % 2 else f"article {each}" for place, each in enumerate(articles)]
    passages = [Passage(str(place), "text", title) for place, title in enumerate(titles)]
    split_of = split_by_article(passages, {"train": 80, "dev": 10, "test": 10}, seed)
    splits = defaultdict(set)
    for place, article in enumerate(articles):
        splits[article].add(split_of[str(place)])
    assert all(len(each) == 1 for each in splits.values()) and len(set(split_of.values())) == min(len(splits), 3)


def test_untitled_passages_are_split_by_their_shares():
    passages = [Passage(str(number), "text") for number in range(100)]
    assert Counter(split_by_article(passages, {"train": 80, "dev": 0, "test": 20}, 0).values()) == {
        "train": 80,
        "test": 20,
    }


def test_a_title_without_letters_is_still_one_article():
    passages = [Passage(str(number), "text", "🦉") for number in range(3)]
    assert set(split_by_article(passages, {"train": 80, "dev": 10, "test": 10}, 0).values()) == {"train"}
