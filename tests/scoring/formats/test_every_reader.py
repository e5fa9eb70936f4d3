"""Each reader gives the clean file's result however the file was saved: with one fault, and with many."""

import random
import re

import pytest

from scoring.errors import InputError
from tests import untidy
from tests.scoring.formats import samples
from tests.untidy import ENCODINGS, JSON_TEXTS, LAYOUTS, LINE_ENDS, PACKINGS, laid_out, saved

BYTE_FORMS = {"line_end": list(LINE_ENDS), "encoding": ENCODINGS, "packing": list(PACKINGS)}
SINGLE_FORMS = [{step: choice} for step, choices in BYTE_FORMS.items() for choice in choices]
TEXT_TABLES = [name for name in untidy.TABLES if "xlsx" not in name]
MIXTURES = 12


def any_form(chance):
    return {step: chance.choice(choices) for step, choices in BYTE_FORMS.items()}


def clean_result(reader, path):
    result = reader(path)
    assert all(re.search(rf"'{name}(?![\d.])", repr(result)) for name in samples.NAMES)
    return result


@pytest.mark.parametrize("sample", samples.TABLES)
@pytest.mark.slow
def test_tables(save, sample):
    (reader, rows), chance = samples.TABLES[sample], random.Random(sample)
    clean = clean_result(reader, save(untidy.as_csv(rows)))
    cases = [([], "commas", form) for form in SINGLE_FORMS] + [([], table, {}) for table in untidy.TABLES]
    cases += [([layout], "semicolons", {}) for layout in LAYOUTS]
    cases += [(list(LAYOUTS), table, any_form(chance)) for table in untidy.TABLES]
    cases += [(chance.sample(list(LAYOUTS), 3), chance.choice(TEXT_TABLES), any_form(chance)) for _ in range(MIXTURES)]
    for layouts, table, form in cases:
        path = save(saved(untidy.TABLES[table](laid_out(rows, layouts)), **form))
        assert reader(path) == clean, (layouts, table, form)
    if sample in samples.JSON:
        assert reader(save(untidy.as_jsonl(samples.records(rows)))) == clean


@pytest.mark.parametrize("sample", samples.JSON)
def test_json(save, sample):
    (reader, records), chance = samples.JSON[sample], random.Random(sample)
    clean = clean_result(reader, save(untidy.as_jsonl(records)))
    shouted = untidy.with_keys(records, lambda name: f" {name.upper()} ")
    cases = [(records, "lines", form) for form in SINGLE_FORMS] + [(records, text, {}) for text in JSON_TEXTS]
    cases += [(shouted, text, any_form(chance)) for text in JSON_TEXTS]
    for content, text, form in cases:
        assert reader(save(saved(JSON_TEXTS[text](content), **form))) == clean, (text, form)


@pytest.mark.parametrize("sample", samples.TEXTS)
def test_texts(save, sample):
    (reader, text), chance = samples.TEXTS[sample], random.Random(sample)
    clean = clean_result(reader, save(text))
    for form in SINGLE_FORMS + [any_form(chance) for _ in range(MIXTURES)]:
        assert reader(save(saved(text, **form))) == clean, form


def test_a_winner_may_be_a_name_and_a_label_in_any_case(save):
    _, rows = samples.FLAT["votes"]
    clean = samples.votes(save(untidy.as_csv(rows)))
    for winner in (lambda row: f" {row[2].swapcase()} ", lambda row: " Left", lambda row: "MODEL_A"):
        changed = [rows[0], *([*row[:4], winner(row), *row[5:]] for row in rows[1:])]
        assert samples.votes(save(untidy.untidy_table(changed))) == clean


def with_unnamed_index(rows):
    return untidy.as_csv([rows[0], *([number, *row] for number, row in enumerate(rows[1:], 1))], "\t")


def test_r_gives_its_index_no_name(save):
    reader, rows = samples.FLAT["predictions"]
    assert reader(save(with_unnamed_index([row[::-1] for row in rows]))) == reader(save(untidy.as_csv(rows)))


def test_an_unnamed_index_before_ids_could_be_the_ids(save):
    reader, rows = samples.FLAT["predictions"]
    with pytest.raises(InputError, match=r"one cell more than the header.*or an index before it"):
        reader(save(with_unnamed_index(rows)))


def test_a_single_column_from_a_semicolon_spreadsheet_keeps_its_commas(save):
    [passage] = samples.read_questions(save("Round 2\ncontext\nOne, two and three\n")).passages
    assert passage.text == "One, two and three"


def test_a_name_that_a_spreadsheet_took_for_a_truth_value_is_read_as_it_shows(save):
    assert samples.read_rater_list(save(untidy.as_xlsx([["rater"], [True], [False]]))) == ["TRUE", "FALSE"]


def test_a_rater_called_judge_is_not_taken_for_a_header_under_a_title(save):
    with pytest.raises(InputError, match="'judge' could be a rater's name, or a header under the title 'ana'"):
        samples.read_rater_list(save("ana\njudge\nbo\n"))
    assert samples.read_rater_list(save("rater\nana\njudge\nbo\n")) == ["ana", "judge", "bo"]


@pytest.mark.parametrize("score", ["(0.5)", "0.5-", "50 %"])
def test_a_column_of_scores_in_another_notation_is_not_passed_over(save, score):
    with pytest.raises(InputError, match=r"line 2: .* in the column 'em' is not a score"):
        samples.scores(save(f"system,f1,em\na,1,{score}\nb,2,{score}\n"))


@pytest.mark.parametrize("sample", sorted(set(samples.TABLES) - {"raters", "export"}))
def test_a_header_alone_is_refused(save, sample):
    reader, rows = samples.TABLES[sample]
    with pytest.raises(InputError, match=r"(has|lists|but) no "):
        reader(save(untidy.as_csv(rows[:1])))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"turn": 1}, "turn 0 is missing"),
        ({"label": "good"}, "\"label\" is 'good'"),
        ({"seconds": "x"}, '"seconds" is'),
    ],
)
def test_an_export_that_was_edited_is_refused_at_its_line(save, change, cause):
    first, second, *_ = samples.JSON["export"][1]
    with pytest.raises(InputError, match=f"line 2: {cause}"):
        samples.export(save(untidy.as_jsonl([first, second | change])))
