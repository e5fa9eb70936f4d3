import json

import pytest

from annotation.datasets import question_sets
from annotation.errors import DefinitionError
from annotation.kinds.span import settling
from annotation.models import Report
from annotation.models.spans import SpanQuestion
from annotation.results.exports import own_format
from annotation.results.stored import basis_of
from annotation.work import exclusions
from scoring.errors import InputError
from scoring.formats.questions import read_questions
from scoring.qa import Answer
from tests.annotation.kinds.passages.support import (
    PASSAGE,
    Person,
    analysis_of,
    downloaded,
    exported,
    is_current,
    new_study,
    questions_in,
    quiz,
)

pytestmark = pytest.mark.django_db
QUESTIONS = ("When was it built?", "Who built it?", "Who was the miller?", "What ended the grinding?")


def annotated(**settings):
    study = quiz(QUESTIONS, **settings)
    people = [
        Person(study, "one").answer("1840", "river guild", None, "great flood"),
        Person(study, "two").answer("1840", "by the river guild", None, "1951"),
        Person(study, "three").answer("1840", "river guild", "guild", None),
    ]
    return study, people


def gold(study, name="squad-2.json"):
    return [[each["text"] for each in question["answers"]] for _, question in questions_in(downloaded(study, name))]


def test_several_annotators_give_several_gold_answers_in_both_layouts():
    study, _ = annotated()
    assert gold(study) == [["1840"], ["river guild", "by the river guild"], []]  # two answers tie on the last
    assert [each["is_impossible"] for _, each in questions_in(downloaded(study, "squad-2.json"))] == [0, 0, 1]
    quales = downloaded(study, "quales.json")
    assert list(quales) == ["data"]
    assert questions_in(quales)[2][1] == {
        "question": QUESTIONS[2],
        "id": 2,
        "answers": [{"text": "", "answer_start": -1}],
    }


def test_an_outvoted_span_is_not_gold_and_a_word_at_two_places_is_a_disagreement(tmp_path):
    study = quiz(["When was it built?", "Who gave the bell?"])
    for name, year, start in (("a", "1840", "guild."), ("b", "1840", "guild gave"), ("c", "rye", "guild gave")):
        Person(study, name).answer(year).send(number=1, answer="guild", answer_start=PASSAGE.index(start))
    assert [each["answers"] for _, each in questions_in(downloaded(study, "squad-2.json"))] == [
        [{"text": "1840", "answer_start": PASSAGE.index("1840")}],
        [{"text": "guild", "answer_start": PASSAGE.index("guild gave")}],
    ]
    assert [group for _, group in settling.grouped(study)] == ["open", "open"]
    assert analysis_of(study, tmp_path)["accords"]["places"] == 1


def test_a_passage_counts_once_it_is_finished_and_its_last_answer_can_be_taken_back():
    study = quiz(QUESTIONS[:3], allow_no_answer=False)
    person = Person(study, "one").answer("1951")
    assert "Select the answer" in person.refusal(number=1, do="no-answer")
    assert "out of date" in person.refusal(number=0, **person.select("1903"))
    assert "out of date" in person.refusal(number=2, **person.select("1903"))
    person.send(do="back", number=1).answer("1840", "river guild").send(do="back", number=2).send(do="back", number=2)
    assert (person.step["question"], exported(study), len(exported(study, everything=True))) == (QUESTIONS[1], [], 1)
    with pytest.raises(InputError, match="No question has been answered"):
        own_format(study, "quales.json")
    assert person.answer("guild", "school").assignment.state == "done"
    assert gold(study) == [["1840"], ["guild"], ["school"]]


def test_written_questions_go_to_other_annotators_without_their_answers():
    study = quiz((), questions_per_passage=3, min_questions=2, ratings_per_task=2)
    writer = Person(study, "writer").write("When was it built?", "1840")
    assert "already been asked" in writer.refusal(number=1, question="WHEN was it built", **writer.select("1951"))
    assert "Send what you have written" in writer.refusal(do="finish", question="Still unsaved?")
    assert "Write another" in writer.refusal(do="finish")
    writer.write("A slip?", "rye").send(do="back", number=2).write("Who was the miller?", None).send(do="finish")
    assert writer.next().assignment is None
    other = Person(study, "other")
    assert (other.step["question"], other.step["total"], other.step["done"]) == ("When was it built?", 2, [])
    other.answer("in 1840", None)
    assert gold(study) == [["1840", "in 1840"], []]
    assert [row["role"] for row in exported(study)] == ["writer", "annotator"] * 2
    exclusions.exclude(writer.enrolment, None)
    assert exported(study) == [] and Person(study, "another").step["role"] == "writer"


def test_a_settlement_decides_the_gold_answers_and_leaves_the_evidence(tmp_path):
    study, _ = annotated()
    before = analysis_of(study, tmp_path)
    Report.objects.create(study=study, document={}, **basis_of(study))
    miller, flood = SpanQuestion.objects.filter(pk__in=settling.among(settling.grouped(study), "open"))
    with pytest.raises(InputError, match="doesn't have 'flood' at offset 3"):
        settling.settle(study, flood, "spans", [Answer("flood", 3)])
    assert is_current(study)
    settling.settle(study, flood, "spans", [Answer("flood", PASSAGE.find("flood"))])
    settling.settle(study, miller, "dropped")
    assert gold(study)[2:] == [["flood"]] and not is_current(study)
    assert analysis_of(study, tmp_path) == before | {"open_disputes": 0, "undecided": 0, "settled": 2, "dropped": 1}
    settling.unsettle(study, miller)
    settling.settle(study, flood, "no-answer")
    assert gold(study)[2:] == [[], []] and (before["open_disputes"], before["undecided"]) == (2, 1)


def test_the_files_own_answers_are_gold_unless_turned_off_and_never_shown(tmp_path):
    row = {"id": "a", "context": PASSAGE, "question": "When?", "answers": {"text": ["in 1840"], "answer_start": [28]}}
    study = new_study("span", [row])
    person = Person(study, "one")
    assert "in 1840" not in json.dumps(person.step | {"passage": ""})
    person.answer("1840")
    assert gold(study) == [["in 1840", "1840"]]
    assert analysis_of(study, tmp_path)["with_file"]["f1"]["value"] == pytest.approx(200 / 3)
    fresh = new_study("span", [row], keep_file_answers=False)
    Person(fresh, "one").answer("1840")
    assert gold(fresh) == [["1840"]]


def test_a_data_set_is_a_copy_and_a_competition_takes_one_step():
    study, people = annotated(language="es")
    competition = settling.start_competition(study)
    dataset = study.project.datasets.get(listed=True)
    assert (competition.phases.count(), dataset.format) == (1, "QuALES")
    assert settling.release_questions(study) == dataset
    exclusions.exclude(people[1].enrolment, None)
    assert settling.release_questions(study).name == "trial, version 2"
    assert [len(question.answers) for _, question in question_sets.load(dataset).questions()] == [1, 2, 0]


def test_given_questions_must_be_in_the_file():
    with pytest.raises(DefinitionError, match="has no questions"):
        new_study("span", [{"context": PASSAGE}], questions="given")


def test_quales_imports_whole_with_its_wrong_offsets_reported_and_round_trips(real_data, tmp_path):
    source = real_data / "quales" / "dataset_covid_qa_dev_gold.json"
    study = new_study("span", source.read_bytes(), language="es")
    (warning,) = study.summary["warnings"]
    assert "22 answers have a wrong offset" in warning and study.summary["votes"] == 3 * 773

    original, written = json.loads(source.read_bytes()), downloaded(study, "quales.json")
    moved = 0
    for (context, before), (_, after) in zip(questions_in(original), questions_in(written), strict=True):
        for old, new in zip(before["answers"], after["answers"], strict=True):
            assert new["answer_start"] == -1 or context.startswith(new["text"], new["answer_start"])
            if old["text"] and not (old["answer_start"] >= 0 and context.startswith(old["text"], old["answer_start"])):
                old["answer_start"], moved = new["answer_start"], moved + 1
    assert (written, moved) == (original, 22)
    (tmp_path / "again.json").write_text("".join(own_format(study, "quales.json")), encoding="utf-8")
    assert read_questions(tmp_path / "again.json").passages == read_questions(source).passages
    squad = questions_in(downloaded(study, "squad-2.json"))
    assert len(squad) == 773
    for context, question in squad:
        assert all(context[each["answer_start"] :].startswith(each["text"]) for each in question["answers"])


def test_squad_gets_only_answers_that_are_in_the_passage():
    rows = [
        {"id": number, "context": "The well‑known mill.", "question": "Which?", "answer": text}
        for number, text in enumerate(['"well-known"', "a barn"])
    ]
    study = new_study("span", rows)
    assert (gold(study), gold(study, "quales.json")) == ([["well‑known"]], [['"well-known"'], ["a barn"]])
