import json

import pytest

from annotation.datasets import question_sets
from annotation.models import Project
from scoring.formats.question_writer import in_own_layout
from scoring.formats.questions import read_questions


@pytest.mark.django_db
def test_quac_gold_has_the_dialogue_acts_that_its_scorer_reads_and_entrants_get_none(tmp_path):
    answers = [{"text": "at nine", "answer_start": 10}]
    qas = [
        {"id": "C_q#0", "question": "Is it early?", "answers": answers, "yesno": "y", "followup": "n"},
        {"id": "C_q#1", "question": "When?", "answers": answers},
    ]
    paragraph = {"id": "C", "context": "It leaves at nine. CANNOTANSWER", "qas": qas}
    (tmp_path / "gold.json").write_text(json.dumps({"data": [{"title": "Ferry", "paragraphs": [paragraph]}]}))
    dataset = question_sets.store(Project.objects.create(name="Lab"), "ferry", read_questions(tmp_path / "gold.json"))
    questions = question_sets.load(dataset)
    written = json.loads(in_own_layout(questions)[1])["data"][0]["paragraphs"][0]["qas"]
    assert [(each["yesno"], each["followup"]) for each in written] == [("y", "n"), ("x", "m")]
    assert "yesno" not in in_own_layout(questions, answers=False)[1]
