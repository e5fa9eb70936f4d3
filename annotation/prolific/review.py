"""Sets Prolific's submissions beside our enrolments, and approves them."""

from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal

from django.db import transaction
from django.db.models import Q, Sum

from annotation.definition import CompletionCodes
from annotation.kinds import definition_of
from annotation.models import BonusPayment, Enrolment, Event, Participant, ProlificSubmission, Study, User
from annotation.prolific import links
from annotation.prolific.accounts import client_for
from annotation.prolific.money import from_cents
from scoring.errors import InputError

APPROVALS_PER_CALL = 1000
AWAITING_REVIEW, APPROVED = ProlificSubmission.AWAITING_REVIEW, ProlificSubmission.APPROVED
KNOWN_STATUSES = {"RESERVED", "ACTIVE", "PARTIALLY APPROVED", "REJECTED", "SCREENED OUT", AWAITING_REVIEW, APPROVED}
Stage = Enrolment.Stage


@dataclass(frozen=True)
class Row:
    """Someone who came by a Prolific link."""

    enrolment: Enrolment
    submission: ProlificSubmission | None  # None until a sync has found them on Prolific
    bonus_cents: int  # paid, or possibly paid
    problem: str  # where Prolific's record and ours disagree

    @property
    def rater(self) -> str:
        return self.enrolment.participant.pseudonym

    @property
    def status(self) -> str:
        return self.submission.status if self.submission else ""

    @property
    def stage(self) -> str:
        return self.enrolment.get_stage_display()

    @property
    def bonus(self) -> Decimal:
        return from_cents(self.bonus_cents)

    @property
    def awaits_review(self) -> bool:
        return self.status == AWAITING_REVIEW

    @property
    def finished(self) -> bool:
        return self.enrolment.stage == Stage.FINISHED


def rows(study: Study) -> list[Row]:
    """Those with a problem come first."""
    link, codes = links.link_of(study), definition_of(study).codes
    sent = Q(bonuses__payment__state__in=[BonusPayment.State.PAID, *BonusPayment.UNSETTLED])
    enrolments = study.enrolments.filter(participant__source=Participant.Source.PROLIFIC)
    enrolments = enrolments.select_related("participant", "prolific_submission").order_by("pk")
    found = []
    for enrolment in enrolments.annotate(bonus_cents=Sum("bonuses__cents", filter=sent, default=0)):
        if submission := getattr(enrolment, "prolific_submission", None):
            problem = _disagreement(enrolment, submission, codes)
        elif link and link.synced_at and enrolment.created_at < link.synced_at and not enrolment.verified:
            problem = "Prolific has no such submission in this study."
        else:
            problem = ""
        found.append(Row(enrolment, submission, enrolment.bonus_cents, problem))
    return sorted(found, key=lambda row: not row.problem)


def _disagreement(enrolment: Enrolment, submission: ProlificSubmission, codes: CompletionCodes) -> str:
    if submission.status in ProlificSubmission.GIVEN_UP:
        unpaid = enrolment.stage == Stage.FINISHED
        return "Finished here, but gets no reward on Prolific. Consider a bonus." if unpaid else ""
    if submission.status not in KNOWN_STATUSES:
        return "Juryroom doesn't know this status. Check it on Prolific."
    if submission.status != AWAITING_REVIEW:
        return ""
    no_code = submission.code.upper() in ("", "NOCODE")
    if enrolment.stage == Stage.CONSENT and submission.code.upper() == codes.no_work.upper():
        return ""  # turned away at the door, with this code
    if enrolment.stage == Stage.GAVE_UP:
        return "Submitted after Prolific had reported them as returned or timed out, so their work here was cut short."
    if not enrolment.has_left:
        return f"Submitted {'without a code' if no_code else 'a code'} before reaching the end here."
    if no_code:
        return "Submitted without a code."
    if submission.code.upper() != codes.for_stage(enrolment.stage).upper():
        return f"Entered the wrong code; theirs is {codes.for_stage(enrolment.stage)}."
    return ""


def chosen(study: Study, raters: Collection[str]) -> list[Row]:
    """The rows with these pseudonyms, each of which Prolific has to know."""
    known = {row.rater: row for row in rows(study) if row.submission}
    if unknown := [rater for rater in raters if rater not in known]:
        raise InputError(f"{unknown[0][:40]!r} has no submission in this study. Sync, and choose from the list.")
    if not raters:
        raise InputError("Nobody was chosen. Choose at least one rater.")
    return [known[rater] for rater in dict.fromkeys(raters)]


def approve(study: Study, raters: Collection[str] | None = None, actor: User | None = None) -> int:
    """Have Prolific pay these raters' rewards; by default, all who finished and await review. Returns how many."""
    links.require_link(study)
    client = client_for(study.project)
    if raters is None:
        due = [row for row in rows(study) if row.awaits_review and row.finished]
    else:
        due = [row for row in chosen(study, raters) if row.status != APPROVED]
    if early := [row for row in due if not row.awaits_review]:
        raise InputError(f"{early[0].rater} is not awaiting review on Prolific. Sync, or leave them out.")
    for start in range(0, len(due), APPROVALS_PER_CALL):
        batch = due[start : start + APPROVALS_PER_CALL]
        client.approve([row.enrolment.submission_id for row in batch])
        _note_approval(study, batch, actor)
    return len(due)


@transaction.atomic
def _note_approval(study: Study, batch: list[Row], actor: User | None) -> None:
    for row in batch:
        if ProlificSubmission.objects.filter(enrolment=row.enrolment, status=AWAITING_REVIEW).update(status=APPROVED):
            Event.objects.create(study=study, actor=actor, action="approved", rater=row.rater, detail="On Prolific.")
