"""Has Prolific pay people their rewards. Asking twice is harmless, but an approval can't be undone."""

from collections.abc import Collection
from dataclasses import dataclass

from annotation.db.batches import Batches
from annotation.models import Event, ProlificStudy, ProlificSubmission, Study, User
from annotation.prolific import links, review, submissions, sync
from annotation.prolific.accounts import client_for
from annotation.prolific.client import Client, ProlificError
from annotation.prolific.review import Row
from scoring.errors import InputError

APPROVALS_PER_CALL = 1000


@dataclass(frozen=True)
class Approval:
    approved: int
    passed_over: list[Row]  # chosen, but no longer awaiting review


def leave_out(study: Study, shown: Collection[str], ticked: Collection[str]) -> None:
    """Remember whom an organizer unticked, so that neither a second try nor a later approval ticks them again."""
    waiting = [row for row in review.rows(study) if row.awaits_review and row.finished]
    for raters, left_out in ((set(shown) - set(ticked), True), (set(ticked), False)):
        enrolments = [row.enrolment for row in waiting if row.rater in raters]
        ProlificSubmission.objects.filter(enrolment__in=enrolments).update(left_out=left_out)


def approve(study: Study, raters: Collection[str] | None = None, actor: User | None = None) -> Approval:
    """By default: all who finished and await review, but for those left out before or paid by a bonus instead."""
    link, client = links.require_link(study), client_for(study.project)
    if raters is None:
        wanted = [row for row in review.rows(study) if row.approved_by_default]
    else:
        wanted = [row for row in review.chosen(study, raters) if row.status != review.APPROVED]
    approved, passed_over = 0, []
    for start in range(0, len(wanted), APPROVALS_PER_CALL):
        batch = _approve_those_waiting(client, link, wanted[start : start + APPROVALS_PER_CALL], actor)
        approved += sum(row.status in ProlificSubmission.REWARDED for row in batch)
        passed_over += [row for row in batch if row.status not in ProlificSubmission.REWARDED]
    if passed_over and not approved:
        raise InputError(f"Nobody was approved. On Prolific, not awaiting review: {review.with_statuses(passed_over)}.")
    return Approval(approved, passed_over)


def _approve_those_waiting(client: Client, link: ProlificStudy, batch: list[Row], actor: User | None) -> list[Row]:
    """Gives the rows as Prolific had them just before. It refuses a whole batch for one person, and names nobody."""
    batch = _afresh(client, link, batch)
    while waiting := [row for row in batch if row.awaits_review]:
        try:
            _send(client, link.study, waiting, actor)
            break
        except ProlificError as error:
            if error.status != 400:
                raise
            batch = _afresh(client, link, batch)
            if sum(row.awaits_review for row in batch) >= len(waiting):  # so nobody returned in the meantime
                raise
    return batch


def _afresh(client: Client, link: ProlificStudy, batch: list[Row]) -> list[Row]:
    sync.read_submissions(client, link)
    enrolments = {row.enrolment for row in batch}
    return [row for row in review.rows(link.study) if row.enrolment in enrolments]


def _send(client: Client, study: Study, waiting: list[Row], actor: User | None) -> None:
    enrolments = [row.enrolment for row in waiting]
    try:
        client.approve([each.submission_id for each in enrolments])
    except ProlificError as error:
        if not error.is_outage:
            raise
        detail = "Prolific gave no clear reply. The next sync shows whether it approved them."
        Batches().insert(
            Event(study=study, actor=actor, action=submissions.UNCONFIRMED, rater=row.rater, detail=detail)
            for row in waiting
        )
        unclear = f"{error} It may have approved them all the same, and asking again pays nobody twice."
        raise ProlificError(unclear, error.status, uncertain=True) from None
    ProlificSubmission.objects.filter(enrolment__in=enrolments).update(status=review.APPROVED)
    submissions.log_approvals(study, enrolments, actor.pk if actor else None)
