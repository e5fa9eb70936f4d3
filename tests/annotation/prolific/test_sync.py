from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.models import Job, ProlificSubmission
from annotation.prolific import accounts, approvals, entry, links, publishing, review, sync
from annotation.studies import lifecycle
from annotation.work import enrolment as steps
from annotation.work import exclusions
from scoring.errors import InputError
from tests.annotation.prolific.support import (
    WORDS,
    begin,
    finish,
    live_study,
    new_study,
    pseudonym,
    publish,
    synced,
    whole_database,
)
from tests.builders import answer_next, make_study, run_jobs, work_through
from tests.prolific_stand_in import StandIn


def open_slots(study):
    return sum(study.tasks.values_list("open_slots", flat=True))


@pytest.mark.parametrize(("count", "past_the_end"), [(0, False), (20, False), (21, False), (40, False), (40, True)])
def test_every_page_is_read(prolific, count, past_the_end):
    study = live_study()
    prolific.links_past_the_end = past_the_end
    for _ in range(count):
        link = prolific.arrive(study.prolific.remote_id)
        steps.enrol(study, "prolific", link["PROLIFIC_PID"], submission_id=link["SESSION_ID"])
    assert synced(study).state == "done"
    assert ProlificSubmission.objects.filter(enrolment__verified=True).count() == count


def test_a_next_link_to_another_host_is_not_followed(prolific):
    study = live_study()
    for _ in range(21):
        prolific.arrive(study.prolific.remote_id)
    with StandIn() as other:
        prolific.next_host = other.url
        synced(study)
    assert (other.calls, links.link_of(study).unmatched) == ([], {"ACTIVE": 21})


@pytest.mark.parametrize(("status", "freed", "state"), [("RETURNED", 2, "withdrawn"), ("TIMED-OUT", 1, "done")])
def test_the_work_of_those_who_gave_up_is_freed_and_their_answers_kept(prolific, status, freed, state):
    study = live_study()
    quitter, worker = begin(prolific, study), begin(prolific, study)
    answer_next(quitter)
    steps.next_task(quitter)
    steps.next_task(worker)
    before = open_slots(study)
    prolific.submit(quitter.submission_id, None, status=status)
    synced(study)
    synced(study)
    quitter.refresh_from_db()
    assert open_slots(study) == before + freed
    assert set(quitter.assignments.values_list("state", flat=True)) == {state, "expired"}
    assert steps.completion_code(quitter) == study.document["codes"]["no_work"]
    assert worker.assignments.get().state == "leased"
    assert study.events.get(action="freed the work of").rater == pseudonym(quitter)


def test_prolifics_rows_are_set_beside_ours(prolific):
    study = new_study()
    stranger = entry.enter(study, {"PROLIFIC_PID": "made", "SESSION_ID": "up"})
    publish(study)
    quitter = begin(prolific, study)
    prolific.submit(quitter.submission_id)
    expected = {
        stranger: "Prolific has no such submission in this study.",
        quitter: "Submitted without a code before reaching the end here.",
        finish(prolific, study): "",
        finish(prolific, study, "NOCODE"): "Submitted without a code.",
        finish(
            prolific, study, "TY\0PO\ud800"
        ): f"Entered the wrong code; theirs is {study.document['codes']['finished']}.",
        finish(prolific, study, status="PROCESSING"): "Juryroom doesn't know this status. Check it on Prolific.",
        finish(prolific, study, status="TIMED-OUT"): "Finished here, but gets no reward on Prolific. Consider a bonus.",
    }
    never_came = prolific.arrive(study.prolific.remote_id, status="AWAITING REVIEW")
    synced(study)
    assert {row.enrolment: row.problem for row in review.rows(study)} == expected
    assert links.link_of(study).unmatched == {"AWAITING REVIEW": 1}
    assert list(study.enrolments.filter(excluded=True)) == [stranger]
    assert never_came["PROLIFIC_PID"] not in whole_database()


@pytest.mark.parametrize("signed_links", [False, True])
def test_people_from_a_child_study_get_in_and_are_paid(prolific, signed_links):
    study, other = live_study(signed_links=signed_links), live_study(signed_links=signed_links)
    enrolment = begin(prolific, study, prolific.add_child(study.prolific.remote_id))
    with pytest.raises(steps.Refused):
        begin(prolific, study, prolific.add_child(other.prolific.remote_id))
    work_through(enrolment)
    prolific.submit(enrolment.submission_id, steps.completion_code(enrolment))
    synced(study)
    assert approvals.approve(study).approved == 1


def test_an_erased_person_stays_erased(prolific):
    study = live_study()
    enrolment = finish(prolific, study)
    traces = [enrolment.submission_id, enrolment.participant.external_id, pseudonym(enrolment)]
    synced(study)
    approvals.approve(study)
    exclusions.erase(enrolment.participant, None)
    Job.objects.filter(name="report").delete()
    assert synced(study).state == "done"
    assert [trace for trace in traces if trace in whole_database()] == []


def test_a_failed_sync_says_why_and_changes_nothing(prolific):
    study = live_study()
    finish(prolific, study)
    prolific.fail("submissions/$", 503)
    job = synced(study)
    assert (job.state, job.error) == ("failed", "Prolific has a fault (HTTP 503). Try again in a few minutes.")
    assert links.link_of(study).synced_at is None


def test_live_studies_sync_by_themselves_until_they_complete(prolific, django_assert_num_queries):
    live, draft, tokenless = live_study(), new_study(launch=False), live_study()
    publishing.create_draft(draft, **WORDS)
    accounts.remove_token(tokenless.project)

    def due_after(minutes):
        sync.sync_live_studies(timezone.now() + timedelta(minutes=minutes))
        due = {job.study for job in Job.objects.filter(state="queued")}
        run_jobs()
        return due

    assert [due_after(0), due_after(1), due_after(4)] == [{live}, set(), {live}]
    with django_assert_num_queries(1):
        sync.sync_live_studies()
    prolific.studies[live.prolific.remote_id]["status"] = "COMPLETED"
    lifecycle.change_state(draft, "launch")
    assert [due_after(8), due_after(12)] == [{live, draft}, {draft}]


def test_approval_is_for_those_who_finished_unless_others_are_picked(prolific):
    study = live_study()
    finished, quitter, working = finish(prolific, study), begin(prolific, study), begin(prolific, study)
    prolific.submit(quitter.submission_id)
    synced(study)

    def approved():
        return {key for key, each in prolific.submissions.items() if each["status"] == "APPROVED"}

    assert (approvals.approve(study).approved, approvals.approve(study).approved, approved()) == (
        1,
        0,
        {finished.submission_id},
    )
    for raters, message in (([pseudonym(working)], "not awaiting"), (["nobody"], "no submission"), ([], "Nobody")):
        with pytest.raises(InputError, match=message):
            approvals.approve(study, raters)
    assert approvals.approve(study, [pseudonym(finished), pseudonym(quitter)]).approved == 1
    assert approved() == {finished.submission_id, quitter.submission_id}
    logged = study.events.filter(action="approved").order_by("pk").values_list("rater", flat=True)
    assert list(logged) == [pseudonym(finished), pseudonym(quitter)]


@pytest.mark.parametrize(("stage", "problem"), [("gave_up", "Submitted after Prolific had reported"), ("consent", "")])
def test_the_no_work_code_from_someone_timed_out_or_turned_away(db, stage, problem):
    study = make_study()
    enrolment = steps.enrol(study, "prolific", "person", submission_id="submission")
    study.enrolments.update(stage=stage)
    code = study.document["codes"]["no_work"]
    ProlificSubmission.objects.create(enrolment=enrolment, status="AWAITING REVIEW", code=code)
    (row,) = review.rows(study)
    assert row.problem.partition(" them")[0] == problem
