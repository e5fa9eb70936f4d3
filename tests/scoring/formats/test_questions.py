import json
import zipfile
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.errors import InputError
from scoring.formats.predictions import read_predictions
from scoring.formats.question_writer import in_own_layout
from scoring.formats.questions import read_questions
from scoring.qa import CANNOT_ANSWER, SPAN_SEPARATOR, Answer, Format, Passage, Question, QuestionSet
from tests import questions
from tests.questions import FERRY, LAYOUTS, saved


def asked(found):
    return [(passage.text, question) for passage, question in found.questions()]


def written_and_read(found, folder):
    suffix, text = in_own_layout(found)
    (path := folder / f"again{suffix}").write_bytes(text.encode())
    return read_questions(path)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_is_told_by_its_content_and_survives_writing(tmp_path, layout):
    found = read_questions(saved(tmp_path, LAYOUTS[layout](), "nameless"))
    again = written_and_read(found, tmp_path)
    assert (found.format, again.format, again.passages, again.warnings) == (layout, layout, found.passages, [])


def test_answers_of_every_shape_are_read(tmp_path):
    def answers(document):
        return [question.answers for _, question in read_questions(saved(tmp_path, document)).questions()]

    assert answers(questions.drop()) == [
        (Answer("80"),),
        (Answer(f"Skarra{SPAN_SEPARATOR}Ines Bravo"),),
        (Answer("3 May 1970"), Answer("1970")),
    ]
    assert answers(questions.quac()) == [
        (Answer("at nine", 27), Answer("leaves at nine", 20), Answer(CANNOT_ANSWER)),
        (),
    ]
    assert answers(questions.mrqa()) == [(Answer("Ines Bravo", 60),)]
    assert answers(questions.squad_2())[2] == ()


def test_a_wrong_offset_goes_to_the_nearest_whole_word_and_is_reported(tmp_path):
    given = [{"text": "car", "answer_start": 1}, {"text": "bus", "answer_start": 0}]
    row = {"id": "q", "context": "A cart, a car and one more car.", "question": "What?", "answers": given}
    found = read_questions(saved(tmp_path, [row]))
    assert asked(found)[0][1].answers == (Answer("car", 10), Answer("bus"))
    assert "2 answers have a wrong offset" in found.warnings[0]


def test_a_table_is_read_as_pandas_and_spreadsheets_write_it(tmp_path):
    rows = ["id,context,question,answer,answer_start", "1.0,a b a,Which?,a,4E+00", "2.0,a b a,And?, cannotanswer,NaN"]
    (path := tmp_path / "gold.csv").write_text("\n".join(rows))
    found = read_questions(path)
    assert [(each.id, each.answers) for _, each in found.questions()] == [("1", (Answer("a", 4),)), ("2", ())]


def test_a_table_may_give_further_answers_in_further_rows(tmp_path):
    rows = ["ID;Context;Question;Answer", f"7;{FERRY};When?;at nine", f"7;{FERRY};When?;nine", f"8;{FERRY};Fare?;"]
    (path := tmp_path / "gold.csv").write_text("\r\n".join(rows), "utf-16")
    assert [(each.id, each.answers) for _, each in read_questions(path).questions()] == [
        ("7", (Answer("at nine", 27), Answer("nine", 30))),
        ("8", ()),
    ]


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (questions.RIGHT, "no known layout"),
        ({"data": []}, "no passages"),
        ([{"context": "x", "question": " "}], 'line 1: the field "question" is blank'),
        ([{"id": 1, "context": "x", "question": "a"}, {"id": "1", "context": "x", "question": "b"}], "two questions"),
        ([{"context": "x", "question": "a", "answers": {"text": ["x"], "answer_start": [0, 1]}}], "same length"),
        ([{"context": "x", "question": "a", "answer": "x", "answer_start": "first"}], "whole number"),
    ],
)
def test_a_faulty_file_is_refused_with_the_reason(tmp_path, document, message):
    with pytest.raises(InputError, match=message):
        read_questions(saved(tmp_path, document))


@st.composite
def question_sets(draw):
    text = draw(st.text('ab é\u0301😀\r\n\u2028"\\', max_size=20)) + "z"
    starts = draw(st.lists(st.integers(0, len(text) - 1), min_size=1, max_size=3))
    answered = Question("1", "Which?", tuple(Answer(text[start:], start) for start in starts))
    layout = draw(st.sampled_from([Format.SQUAD_2, Format.QUALES, Format.FLAT, Format.MRQA, Format.QUAC]))
    return QuestionSet(layout, [Passage("p1", text, questions=(answered, Question("2", "And?")))])


@given(question_sets())
def test_any_text_keeps_its_offsets_through_a_file(tmp_path_factory, found):
    again = written_and_read(found, tmp_path_factory.getbasetemp())
    assert (asked(again), again.warnings) == (asked(found), [])


def nested_json():
    names = st.sampled_from(["paragraphs", "qas", "context", "question", "id", "answers", "text", "answer_start"])
    leaves = st.none() | st.booleans() | st.integers(-2, 5) | st.sampled_from(["", "x"])
    return st.recursive(leaves, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(names, inner, max_size=4))


@given(st.sampled_from(list(LAYOUTS)), nested_json(), st.randoms())
def test_a_damaged_file_is_read_soundly_or_refused(tmp_path_factory, layout, damage, random):
    place = document = LAYOUTS[layout]()
    while True:
        step = random.choice(list(place) if isinstance(place, dict) else range(len(place)))
        if not (isinstance(place[step], list | dict) and place[step] and random.random() < 0.85):
            break
        place = place[step]
    place[step] = damage
    try:
        found = read_questions(saved(tmp_path_factory.getbasetemp(), document))
    except InputError:
        return
    spans = [(text, each) for text, question in asked(found) for each in question.answers if each.start is not None]
    assert all(text.startswith(each.text, each.start) for text, each in spans)


def test_quales_comes_in_whole_with_its_wrong_offsets_and_goes_out_again(real_data, tmp_path):
    path = real_data / "quales" / "dataset_covid_qa_dev_gold.json"
    found = read_questions(path)
    again = written_and_read(found, tmp_path)
    assert len(asked(found)) == 773 and "22 answers have a wrong offset" in found.warnings[0]
    assert replace(again, warnings=[]) == replace(found, warnings=[])

    def without_offsets(text):
        return json.loads(text, object_hook=lambda fields: fields | {"answer_start": None})

    assert without_offsets((tmp_path / "again.json").read_bytes()) == without_offsets(path.read_bytes())


@pytest.mark.parametrize(
    "content",
    [
        '{"7": "nine", "b": ""}',
        '{"predictions": {"7": {"text": "nine"}, "b": null}}',
        '{"id": 7, "prediction_text": "nine", "answer": "gold"}\n{"id": "b", "prediction_text": ""}',
        '[{"qid": ["7", "b"], "best_span_str": ["nine", ""]}]',
        "id\tprediction\n7\tnine\nb\t\n",
    ],
)
def test_predictions_are_read_in_each_layout_from_a_zipped_folder(tmp_path, content):
    with zipfile.ZipFile(path := tmp_path / "entry.zip", "w") as archive:
        archive.writestr("entry/predictions.txt", content)
        archive.writestr("entry/notes.txt", "Trained twice.")
    assert read_predictions(path).texts == {"7": "nine", "b": ""}


def test_repeated_ids_are_noticed_and_lists_are_for_drop_alone(tmp_path):
    (path := tmp_path / "answers.json").write_text('{"a": "x", "a": ["y", "z"]}')
    found = read_predictions(path, several_spans=True)
    assert (found.texts, found.duplicates) == ({"a": f"y{SPAN_SEPARATOR}z"}, ["a"])
    with pytest.raises(InputError, match="only the drop metric"):
        read_predictions(path)
    with pytest.raises(InputError, match="a file of questions"):
        read_predictions(saved(tmp_path, questions.squad()))
