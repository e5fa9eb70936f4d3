"""Every sort of job, run by a process that is killed, then by one that loses the database, and then in peace.

Each must store its result once. The processes are forks, so the libraries are imported once.
"""

import os
import resource
import signal
import sys
import threading
from contextlib import suppress
from datetime import timedelta
from importlib import import_module

import pytest
from django.db import connection
from django.utils import timezone

from annotation.calendars import benchmarks
from annotation.datasets import datasets, runs
from annotation.growth import adding, pricing
from annotation.growth.changes import Uploads, Wanted
from annotation.jobs import patience, queue
from annotation.kinds.judging import actions as judging
from annotation.kinds.pairwise import responses
from annotation.kinds.pairwise.adaptive import planner
from annotation.kinds.pairwise.metrics import choices
from annotation.kinds.qa_chat.history_protocols import evaluations
from annotation.models import Bundle, Job, Study
from annotation.models.judges import JudgeReport
from annotation.models.study_metrics import MetricReport
from annotation.prolific import sync
from annotation.results import reckonings, rehearsal, stored, why
from annotation.results.monitoring import counted_answers
from annotation.results.report.actions import request_bundle
from annotation.studies import lifecycle, removal
from annotation.studies.registry import definition_of, kind_of, parse_definition
from annotation.systems import catalogue, turns
from annotation.work import enrolment as steps
from annotation.work.answers import submit
from annotation.work.follow_ups import judgments_needed
from scoring.access import Access
from scoring.metrics.bertscore import BertScore
from scoring.ranking.planning.terms import Wishes
from tests import competitions
from tests.annotation.prolific import support as prolific_support
from tests.builders import json_lines, make_study, start_rater, study_files
from tests.concurrency.drawing import skip_drawing
from tests.concurrency.small_studies import SIZES, launch
from tests.dialogues import quac_file
from tests.growing import grow
from tests.model_server import completion, model_server
from tests.prolific_stand_in import StandIn
from tests.questions import encoded, squad

SLOW_IMPORTS = ("scoring.ranking.analysis", "scoring.ranking.adaptive.course", "scoring.ranking.planning.planner")
# These hold on to their result until the database is back.
WAIT_OUT = ("reply", "judge", "generate_responses")
COVERED = set()
FORK_SECONDS = 300  # after which one that hangs is ended


def attempt_in_a_fork(job, fault):
    """The fault strikes after one part of the result is stored, or before the result if that has only one part."""
    writes = []

    def watch(execute, statement, parameters, *rest):
        if statement.startswith("UPDATE annotation_job") and len(writes) < 3:
            writes.append(statement)  # the first is the claim
            if len(writes) == 3 or "done" in parameters:
                writes.append(fault())
        return execute(statement, parameters, *rest)

    connection.close()
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        job.refresh_from_db()
        return status, job.state, job.error
    try:
        signal.alarm(FORK_SECONDS)
        with connection.execute_wrapper(watch):
            queue.run(job.pk)
        os._exit(0)
    finally:
        os._exit(1)


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def lose_the_database():
    if connection.vendor == "postgresql":
        with connection.Database.connect(**connection.get_connection_params()) as other:
            other.execute("SELECT pg_terminate_backend(%s, 60000)", [connection.connection.info.backend_pid])
        return

    def make_room_soon(_):
        threading.Timer(0.02, resource.setrlimit, [resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2]).start()

    for module in (queue, patience):
        module.log.addFilter(make_room_soon)  # once the job has noticed
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))


def interrupts(*names):
    """The sorts of job that a test's `work` must meet. It interrupts the first of each."""
    COVERED.update(names)
    return pytest.mark.parametrize("work", [names], indirect=True, ids=["+".join(names)])


@pytest.fixture
def work(request, real_database, monkeypatch):
    """Be the worker."""
    monkeypatch.setattr(queue, "_wake_worker", lambda job: None)
    monkeypatch.setattr(patience, "RECONNECT_SECONDS", 0.02)
    skip_drawing(monkeypatch.setattr)
    for module in SLOW_IMPORTS:
        import_module(module)
    awaited = set(request.param)

    def run_jobs():
        while job := Job.objects.filter(state="queued").order_by("pk").first():
            if job.name in awaited:
                awaited.remove(job.name)
                assert attempt_in_a_fork(job, die) == (-signal.SIGKILL, "running", ""), job.name
                queue.sweep(timezone.now() + timedelta(minutes=1))
                state = "done" if job.name in WAIT_OUT else "queued"
                assert attempt_in_a_fork(job, lose_the_database) == (0, state, ""), job.name
            queue.run(job.pk)
            job.refresh_from_db()
            assert (job.state, job.error) == ("done", ""), job.name

    yield run_jobs
    assert not awaited, "These jobs never ran."


def rehearse(study, work):
    copy = rehearsal.start_rehearsal(study, seed=1)
    work()
    copy.refresh_from_db()
    return copy


@interrupts("rehearse", "report")
@pytest.mark.parametrize("slug", SIZES)
def test_a_rehearsal_and_its_report(project, work, slug):
    copy = rehearse(launch(project, slug), work)
    assert stored.stored_report(copy).judgments == counted_answers(copy).count() > 0
    assert not copy.enrolments.filter(ended_at=None).exists()
    if slug != "adaptive":
        assert counted_answers(copy).count() == judgments_needed(copy)


@interrupts("reckon")
def test_the_items_of_a_large_study(project, work, monkeypatch):
    study, choice = rehearse(launch(project, "pairwise"), work), why.ItemChoice(order="worst")
    direct = why.listing_of(study, choice)
    monkeypatch.setattr(reckonings, "MOST_IN_A_PAGE", 0)
    with pytest.raises(reckonings.NotReady):
        why.listing_of(study, choice, wait=False)
    work()
    assert why.listing_of(study, choice, wait=False) == direct and study.reckonings.count() == 1


@interrupts("load_system")
def test_loading_a_system(project, work):
    launch(project, "adversarial")
    work()


@interrupts("reply")
def test_a_reply(project, work):
    rater = start_rater(launch(project, "calendar-chat"), "asker")
    work()
    task = steps.next_task(rater).assignment
    place = kind_of(rater.study).step(definition_of(rater.study), task)["place"]
    submit(rater, task, {"do": "say", "message": "what do I have tomorrow", "place": place})
    work()
    assert [(turn.state, turn.tries) for turn in turns.turns_of(task)] == [("answered", 1)]
    assert task.task.candidates.get().system.resting_until is None


@interrupts("steer")
def test_a_refit(project, work):
    queue.enqueue(launch(project, "adaptive"), "steer")
    work()
    assert project.studies.get(slug="adaptive").steering.finding


@interrupts("plan", "score_study", "metric_agreement", "bundle")
def test_a_plan_metrics_and_a_bundle(project, work, monkeypatch):
    competitions.by_length(monkeypatch, BertScore)
    study = rehearse(launch(project, "pairwise"), work)
    forecast = planner.ask(study, Wishes(systems=2, items=20))
    choices.score_with(study, "bertscore", {})
    request_bundle(study)
    work()
    assert planner.plan_of(planner.latest(study)) and forecast.curves.count() == len(planner.CURVE_FORMATS)
    assert [score.missing for score in choices.scores_of(study)] == [""] * 4
    assert MetricReport.objects.filter(study=study).count() == Bundle.objects.filter(study=study).count() == 1


@interrupts("score_submissions")
def test_a_submission(project, work):
    phase = competitions.make_phase(project)
    submission = competitions.send(phase, competitions.enter(phase, "Owls"), competitions.answers(3))
    work()
    submission.refresh_from_db()
    assert (submission.state, submission.run.scores.get().measures["f1"]["value"]) == ("scored", 75)


@interrupts("run_on_dataset", "generalisation_table")
def test_a_run_on_a_data_set(project, work):
    catalogue.add(project, "reader", "lexical", {})
    row = runs.start(datasets.add(project, ("questions.json", encoded(squad()))), "reader")
    work()
    row.refresh_from_db()
    assert (runs.summary_of(row).state, row.answered, row.run.outputs.count()) == ("scored", *[row.questions] * 2)
    assert project.heat_maps.exists()


@interrupts("run_protocol")
def test_a_history_protocol(project, work):
    catalogue.add(project, "reader", "lexical", {})
    evaluation = evaluations.start(project, ("quac.json", quac_file(3)), ["reader"], ["pred"])
    work()
    run = evaluation.runs.get()
    assert run.turns.count() == len(run.f1_by_question) == evaluation.dataset.items.count()


@interrupts("evaluate_parser")
def test_a_parsers_benchmark(project, work):
    dialogues = [{"id": n, "turns": [{"utterance": "Show all.", "program": "FindEvents()"}]} for n in range(3)]
    parsed = benchmarks.start(project, [("dialogues.jsonl", json_lines(dialogues))])
    work()
    assert list(parsed.turns.values_list("position", flat=True)) == [0, 1, 2]


@interrupts("generate_responses")
def test_written_responses(project, work, settings):
    settings.MODEL_ACCESS = Access(private_network=True)
    definition = parse_definition({"slug": "draft", "kind": "pairwise", "data": "truth.jsonl"})
    study = lifecycle.create(project, definition, study_files(items=4, systems=0), keep_if_unfit=True)
    with model_server(lambda call: completion("Try again.")) as server:
        catalogue.add(project, "tutor", f"openai:tiny@{server.url}/v1", {})
        responses.generate(study, "tutor", "")
        work()
    assert study.entrants.count() == 2
    assert len(server.calls) == 4 + 1  # the kill loses the one response that was not yet stored


@interrupts("judge", "judge_locally", "assess_judges")
def test_judges(project, work, settings, monkeypatch):
    settings.MODEL_ACCESS = Access(private_network=True)
    competitions.by_length(monkeypatch, BertScore)
    study = make_study(project, items=2, systems=1, criteria=["help"])
    with model_server(lambda call: completion("Answer: A")) as server:
        catalogue.add(project, "arbiter", f"openai:tiny@{server.url}/v1", {})
        judges = [judging.add_chat(study, "arbiter"), judging.add_metric(study, "bertscore", {})]
        study.judges.update(at_once=1)
        work()
    assert [judge.answers.count() for judge in judges] == [4, 2] and len(server.calls) == 4
    assert JudgeReport.objects.count() == 2


@interrupts("import", "summarise", "price", "grow", "tidy")
def test_imports_and_their_leftovers(project, work, monkeypatch):
    monkeypatch.setattr(lifecycle, "QUICK_BYTES", 0)
    document = {"slug": "large", "kind": "pairwise", "data": "truth.jsonl", "systems": ["sysalpha.jsonl"]}
    definition, files = parse_definition(document | {"goal": "best", "budget": 9}), study_files(items=30, systems=2)
    newcomer = ("sysbravo.jsonl", files.pop("sysbravo.jsonl"))
    study = lifecycle.create(project, definition, files, wait=False)
    work()
    study.refresh_from_db()
    assert (study.tasks.count(), study.dataset.items.count()) == (30, 30)

    lifecycle.change_state(study, "launch")
    lifecycle.update(study, lifecycle.revised(study, tasks_per_rater=2), wait=False)
    monkeypatch.setattr(pricing, "QUICK_TASKS", 0)
    pricing.propose(study, Wanted(budget=12), Uploads(), wait=False)
    work()
    study.refresh_from_db()
    assert (study.summary["raters"], study.growths.get().offer["cost"]["judgments"]) == (5, 3)

    with monkeypatch.context() as dying, suppress(SystemExit):
        dying.setattr(adding, "_store", lambda *_: sys.exit())
        grow(study, systems=[newcomer])
    work()
    assert (study.tasks.count(), study.pairs.count(), study.entrants.count()) == (90, 3, 3)

    Study.objects.filter(pk=study.pk).update(hidden_at=timezone.now() - timedelta(days=1))
    removal.look_for_leftovers()
    work()
    assert not Study.with_hidden.filter(pk=study.pk).exists()


@interrupts("prolific_sync")
def test_a_sync_with_prolific(project, work, settings):
    settings.PUBLIC_URL = "https://rate.example.org"
    with StandIn() as prolific:
        settings.PROLIFIC_URL = prolific.url
        study = prolific_support.live_study(project=project)
        rater = prolific_support.finish(prolific, study)
        sync.request_sync(study)
        work()
    rater.refresh_from_db()
    assert rater.prolific_submission.code == steps.completion_code(rater)


def test_every_sort_of_job_is_interrupted_by_some_test():
    assert set(queue.HANDLERS) == COVERED
