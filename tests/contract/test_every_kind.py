"""What every study kind promises, checked on each of the example studies."""

import json
import random
import re

import pytest

from annotation import enrolment as steps
from annotation import rehearsal, reports, studies
from annotation.answers import InvalidAnswer, submit
from annotation.exports import export_lines
from annotation.kinds import KINDS, definition_of, kind_of, summary_of
from annotation.models import Project
from annotation.study_file import open_study_file
from juryroom.examples import examples_folder
from tests.builders import run_jobs, start_rater

pytestmark = pytest.mark.django_db
EXAMPLES = sorted(examples_folder().glob("*/study.yaml"))


def load(path):
    with open_study_file(path) as (definition, files):
        study = studies.create(Project.objects.create(name="Contract"), definition, files)
    studies.change_state(study, "launch")
    return study


@pytest.fixture(params=EXAMPLES, ids=lambda path: path.parent.name)
def study(request):
    return load(request.param)


def simulated_answer(study, assignment):
    return kind_of(study).simulated_participant(definition_of(study), 0)(assignment, random.Random(0))


def test_every_kind_has_an_example():
    assert {load(path).kind for path in EXAMPLES} == set(KINDS)


def test_an_example_has_nothing_to_warn_of(study):
    assert summary_of(study).warnings == []


def test_nothing_that_reaches_the_browser_names_a_system_or_the_study(study, client):
    rater = start_rater(study, "only")
    client.get(rater.personal_link)
    secrets = [study.slug, *(name for name in summary_of(study).systems if name != "teacher")]
    pages = 0
    while lease := steps.next_task(rater):
        response = client.get(study.link)
        sent = (
            response.text
            + str(response.headers)
            + json.dumps(kind_of(study).step(definition_of(study), lease.assignment))
        )
        assert lease.assignment.token in sent
        assert [name for name in secrets if re.search(rf"\b{name}\b", sent, re.IGNORECASE)] == []
        submit(rater, lease.assignment, simulated_answer(study, lease.assignment))
        pages += 1
    assert pages == summary_of(study).tasks_per_rater + summary_of(study).checks


def test_an_empty_answer_is_refused_and_a_repeated_one_is_stored_once(study):
    rater = start_rater(study, "only")
    assignment = steps.next_task(rater).assignment
    with pytest.raises(InvalidAnswer):
        submit(rater, assignment, {})
    submit(rater, assignment, simulated_answer(study, assignment))
    once = list(export_lines(study, "jsonl", everything=True))
    submit(rater, rater.assignments.get(), simulated_answer(study, assignment))
    assert list(export_lines(study, "jsonl", everything=True)) == once != []


def test_a_rehearsal_fills_every_slot_and_gives_results_and_a_marked_export(study):
    copy = rehearsal.start_rehearsal(study, seed=3)
    run_jobs()
    rows = [json.loads(line) for line in export_lines(copy, "jsonl")]
    assert len(rows) == summary_of(study).votes
    assert all(row["simulated"] is True for row in rows)
    assert reports.stored_report(copy).judgments == summary_of(study).judgments
    assert list(export_lines(study, "jsonl")) == []
