import gzip
import io
import json
import tarfile
import zipfile
from datetime import UTC, datetime, timedelta

import pytest
from django.db import IntegrityError
from django.utils import timezone

from annotation.competitions import access, boards, clock, organizing, phases, submissions, teams
from annotation.competitions.access import NotAllowed
from annotation.errors import DefinitionError
from annotation.jobs import queue
from annotation.models import Job, Run, Score, User
from annotation.models.competitions import Submission
from scoring.errors import InputError
from scoring.metrics.overlap import Squad
from tests.builders import run_jobs
from tests.competitions import ANSWERS, answers, enter, gold, make_phase, order, replies, send, without_model

pytestmark = pytest.mark.django_db


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def f1_of(submission):
    return Score.objects.get(run=submission.run).measures["f1"]["value"]


def refusal(action, *arguments, **options):
    with pytest.raises(NotAllowed) as caught:
        action(*arguments, **options)
    return caught.value.code


def test_a_file_scores_the_same_however_it_was_zipped():
    phase, content = make_phase(phase={"cap": None}), answers(3)[1]
    user = enter(phase, "Owls")
    packings = [
        content,
        gzip.compress(content),
        zipped({"answers.json": content}),
        zipped({"run/": "", "run/out.json": content, "__MACOSX/run/._out.json": "x", "run/.DS_Store": "x"}),
        zipped({"a\\b\\Answer.JSON": content, "README.md": "Our system", "train.py": "pass"}),
        zipped({"inner.zip": zipped({"answers.json": content})}),
    ]
    sent = [send(phase, user, ("upload.zip", packed)) for packed in packings]
    run_jobs()
    assert [f1_of(each) for each in sent] == [75.0] * len(packings)


def test_replies_are_found_in_a_zipped_working_folder_and_in_a_table():
    phase, content = make_phase(preset="bea2023", phase={"cap": None}), replies(1)[1]
    user = enter(phase, "Owls")
    rows = "".join(f"item{item},{'word ' * (1 + item)}\n" for item in range(4))
    for packed in (
        zipped({"run/GPT4.jsonl": content, "run/submission.py": "pass", "run/paper.pdf": "%PDF"}),
        zipped({"run/answer.jsonl": content, "run/.ipynb_checkpoints/answer.jsonl": "old", "run/.git/HEAD": "x"}),
        zipped({"home/.cache/GPT4.jsonl": content}),
        zipped({"../predictions.jsonl": content, "config.json": "{}"}),
        f"id,text\n{rows}".encode(),
    ):
        assert send(phase, user, ("upload.zip", packed)).run.outputs.get(item__key="item1").text.strip() == "word word"
    with pytest.raises(InputError, match=r"Duplicate ids \(1\): 'item0'"):
        send(phase, user, ("a.csv", f"id,text\n{rows}item0,again\n".encode()))
    with pytest.raises(InputError, match="Pack it as a zip"):
        send(phase, user, ("a.tar.gz", gzip.compress(tarfile.TarInfo("answer.jsonl").tobuf() + content)))


def test_missing_duplicate_and_unknown_ids_are_listed_together_and_cost_nothing():
    phase = make_phase(phase={"cap": 1})
    user = enter(phase, "Owls")
    with pytest.raises(DefinitionError) as caught:
        send(phase, user, ("a.json", b'{"q1": "a", "q1": "b", "q3": "c", "q9": "d"}'))
    assert [text.partition(". ")[0] for _, text in caught.value.problems] == [
        "Missing ids (2): 'q2', 'q4'",
        "Duplicate ids (1): 'q1'",
        "Unknown ids (1): 'q9'",
    ]
    for broken in (b"", b"{", b"PK\x03\x04 cut short", gzip.compress(b" " * (submissions.MAX_BYTES + 1))):
        with pytest.raises(InputError):
            send(phase, user, ("a.zip", broken))
    assert not Run.objects.exists()
    assert send(phase, user, answers()).attempt == 1


def test_a_small_zip_that_unpacks_to_too_much_is_refused_at_any_depth():
    phase = make_phase()
    padded = zipped({"answers.json": answers()[1] + b" " * submissions.MAX_BYTES})
    with pytest.raises(InputError, match="more than 20 MB unpacked"):
        send(phase, enter(phase, "Owls"), ("a.zip", zipped({"inner.zip": padded})))


def test_the_cap_is_the_teams_and_the_database_holds_it_too():
    phase = make_phase(phase={"cap": 2})
    first, mate = enter(phase, "Owls"), User.objects.create(username="mate")
    teams.register(phase.competition, mate, accepts_terms=True, team_code=first.registrations.get().team.code)
    sent = [send(phase, user, answers()) for user in (first, mate)]
    assert refusal(send, phase, mate, answers()) == "cap_reached"
    send(phase, enter(phase, "Larks"), answers())
    submissions.withdraw(sent[0])
    assert send(phase, mate, answers()).attempt == 1
    with pytest.raises(IntegrityError):
        Submission.objects.filter(pk=sent[1].pk).update(attempt=1)


def test_a_failed_submission_gives_its_attempt_back_and_a_retry_needs_one(monkeypatch):
    phase = make_phase(phase={"cap": 1})
    user = enter(phase, "Owls")
    with monkeypatch.context() as broken:
        without_model(broken, Squad)
        failed = send(phase, user, answers())
        run_jobs()
    failed.refresh_from_db()
    assert (failed.state, failed.attempt, failed.error) == ("failed", None, "Its weights can't be downloaded.")
    second = send(phase, user, answers(1))
    assert refusal(submissions.retry, failed) == "cap_reached"
    assert submissions.rescore(phase) == 1
    submissions.withdraw(second)
    submissions.retry(failed)
    run_jobs()
    assert (f1_of(failed), order(phase)) == (100.0, [(1, "Owls")])


def test_rescoring_after_an_outage_spends_no_attempt_on_what_a_team_sent_again(monkeypatch):
    phase = make_phase(phase={"cap": 2})
    user = enter(phase, "Owls")
    with monkeypatch.context() as broken:
        without_model(broken, Squad)
        for _ in range(3):
            send(phase, user, answers())
            run_jobs()

    def rescored():
        submissions.rescore(phase, only_missing=True)
        run_jobs()
        return list(phase.submissions.order_by("pk").values_list("attempt", flat=True))

    assert rescored() == rescored() == [None, None, 1]
    phases.update(phase, {"closes_at": "2001-01-01T00:00"})
    assert rescored() == [None, 2, 1]


def test_waiting_submissions_are_scored_together_and_one_cannot_fail_the_others(monkeypatch):
    phase, real, calls = make_phase(), Squad.score, []

    def fragile(self, gold, runs, progress):
        calls.append(len(runs))
        if any(texts["q1"] == "poison" for texts in runs.values()):
            raise RuntimeError("Lisbon")
        return real(self, gold, runs, progress)

    monkeypatch.setattr(Squad, "score", fragile)
    for name in ("Owls", "Larks", "Wrens"):
        send(phase, enter(phase, name), answers())
    run_jobs()
    assert calls == [3]
    good, bad = send(phase, enter(phase, "Rooks"), answers()), send(phase, enter(phase, "Crows"), answers(q1="poison"))
    run_jobs()
    bad.refresh_from_db()
    assert (f1_of(good), bad.state, bad.error) == (100.0, "failed", "Unexpected RuntimeError; see the server's log.")


def test_a_job_that_keeps_dying_frees_the_attempt_and_says_why():
    phase = make_phase(phase={"cap": 1})
    user = enter(phase, "Owls")
    stranded = send(phase, user, answers())
    Job.objects.update(state="running", attempt=queue.MAX_ATTEMPTS)
    queue.sweep(timezone.now() + timedelta(hours=1))
    assert send(phase, user, answers()).attempt == 1
    stranded.refresh_from_db()
    assert (stranded.state, "worker stopped 3 times" in stranded.error) == ("failed", True)


def test_a_job_under_way_stores_nothing_against_data_that_was_replaced(monkeypatch):
    phase, real = make_phase(), Squad.score
    sent = send(phase, enter(phase, "Owls"), answers())

    def overtaken(self, *arguments):
        monkeypatch.setattr(Squad, "score", real)
        phases.replace_data(phase, gold(ANSWERS | {"q3": "earthquake"}))
        return real(self, *arguments)

    monkeypatch.setattr(Squad, "score", overtaken)
    queue.run(sent.job_id)
    assert not Score.objects.exists()
    run_jobs()
    assert f1_of(sent) == 75.0


def test_a_rescoring_that_fails_keeps_the_scores_and_the_attempt(monkeypatch):
    phase = make_phase()
    sent = send(phase, enter(phase, "Owls"), answers(2))
    run_jobs()
    without_model(monkeypatch, Squad)
    submissions.rescore(phase)
    assert order(phase) == [(1, "Owls")]
    run_jobs()
    sent.refresh_from_db()
    assert (f1_of(sent), sent.attempt, "earlier scores stand" in sent.error) == (50.0, 1, True)


def test_new_options_score_everything_afresh():
    phase = make_phase()
    sent = send(phase, enter(phase, "Owls"), answers())
    run_jobs()
    organizing.update(phase.competition, {"metrics": {"squad": {"version": "1.1"}, "token-set": {}}})
    assert boards.standings(phase).waiting == 1
    run_jobs()
    assert {score.metric: score.measures["f1"]["value"] for score in sent.run.scores.all()} == {
        "squad": 75.0,  # version 1.1 gives a blank answer no F1
        "token-set": 75.0,
    }
    assert [column.label for column in boards.standings(phase).board.columns][::2] == ["F1 (SQuAD)", "F1 (Token set)"]
    with pytest.raises(InputError, match="bertscore can't use this data"):
        organizing.update(phase.competition, {"metrics": ["squad", "bertscore"]})


@pytest.mark.parametrize(
    ("zone", "typed", "utc"),
    [
        ("AoE", "2031-05-05T23:59", "2031-05-06T11:59:59"),
        ("AoE", "2031-05-05", "2031-05-06T11:59:59"),
        ("AoE", "2031-05-05T11:59", "2031-05-05T23:59:00"),
        ("America/Montevideo", "2031-05-05T18:00", "2031-05-05T21:00:00"),
        ("Europe/Madrid", "2031-10-26T02:30", "2031-10-26T01:30:00"),  # that hour comes twice
        ("AoE", "2031-05-05T18:00+02:00", "2031-05-05T16:00:00"),
    ],
)
def test_a_deadline_is_in_the_stated_zone_and_holds_to_the_second(zone, typed, utc):
    phase = make_phase(time_zone=zone, phase={"opens_at": "2031-01-01T00:00Z", "closes_at": typed})
    user, deadline = enter(phase, "Owls"), datetime.fromisoformat(utc).replace(tzinfo=UTC)
    assert phase.closes_at == deadline
    submissions.submit(phase, user, answers(), now=deadline + timedelta(seconds=0.9))
    assert refusal(submissions.submit, phase, user, answers(), now=deadline + timedelta(seconds=1)) == "closed"
    assert refusal(submissions.submit, phase, user, answers(), now=datetime(2030, 1, 1, tzinfo=UTC)) == "not_open"
    phases.update(phase, {"cap": 5})
    assert phase.closes_at == deadline


def test_times_that_cannot_be_are_refused():
    assert clock.stated(datetime(2031, 5, 6, 11, 59, tzinfo=UTC), "AoE") == "2031-05-05 23:59 AoE (UTC-12:00)"
    phase = make_phase(time_zone="europe/madrid")
    for changes, problem in [
        ({"closes_at": "2031-03-30T02:30"}, "skip 02:30"),
        ({"closes_at": "9999-12-31T23:59"}, "Give a year"),
        ({"opens_at": "2031-02-01T00:00", "closes_at": "2031-01-01T00:00"}, "after the phase opens"),
    ]:
        with pytest.raises(DefinitionError, match=problem):
            phases.update(phase, changes)
    with pytest.raises(DefinitionError, match="time_zone"):
        organizing.update(phase.competition, {"time_zone": "Etc/GMT-12"})


def test_one_team_a_person_and_the_terms_come_first():
    phase = make_phase(team_size=1)
    competition, user, other = phase.competition, enter(phase, "Night Owls"), User.objects.create(username="other")
    assert refusal(teams.register, competition, user, accepts_terms=True, team_name="Again") == "registered"
    assert refusal(send, phase, other, answers()) == "not_registered"
    assert refusal(access.check_download, competition, phase.entrant_file, other) == "not_registered"
    for given, problem in [
        ({"accepts_terms": False, "team_name": "Larks"}, "Accept the terms"),
        ({"team_name": "night-owls"}, "taken"),
        ({"team_name": "GPT (baseline)"}, "taken"),
        ({"team_name": "a\u202eb"}, "visible characters"),
        ({"team_code": "guess"}, "No team has this code"),
        ({"team_code": user.registrations.get().team.code}, "full"),
    ]:
        with pytest.raises(DefinitionError, match=problem):
            teams.register(competition, other, **{"accepts_terms": True, **given})
    organizing.update(competition, {"terms": "Play fairer.", "needs_address": True})
    assert refusal(teams.register, competition, other, accepts_terms=True, team_name="Larks") == "needs_address"
    assert refusal(send, phase, user, answers()) == "terms_changed"
    teams.accept_terms(user.registrations.get())
    send(phase, user, answers())
    assert refusal(teams.leave, user.registrations.get()) == "has_submitted"


def test_teams_work_is_never_deleted():
    phase = make_phase(trivial_baseline=True)
    user = enter(phase, "Owls")
    sent = send(phase, user, answers())
    run_jobs()
    for action, subject in ((phases.delete, phase), (organizing.delete, phase.competition)):
        with pytest.raises(InputError, match="is kept"):
            action(subject)
    teams.exclude(sent.team, True)
    assert (order(phase), refusal(send, phase, user, answers())) == ([(None, "Always blank (baseline)")], "excluded")
    teams.exclude(sent.team, False)
    teams.remove_member(user.registrations.get())
    assert order(phase)[0] == (1, "Owls")
    assert json.loads(bytes(sent.file.content)) == ANSWERS

    unused = make_phase(slug="unused", trivial_baseline=True)
    enter(unused, "Larks")
    organizing.delete(unused.competition)
    run_jobs()
    assert (unused.competition.project.datasets.count(), unused.competition.project.systems.count()) == (0, 0)


@pytest.mark.django_db
def test_a_refusal_does_not_tell_an_entrant_whether_a_guess_is_right():
    phase = make_phase()
    user, said = enter(phase, "Owls"), set()
    for guess in ("Lisbon", "Porto"):
        with pytest.raises(InputError) as refused:
            send(phase, user, ("run.jsonl", json.dumps({"id": "q1", "answer": guess, "other": "text"}).encode()))
        said.add(str(refused.value))
    assert len(said) == 1
