"""The way in from Prolific, and the way back."""

import logging
import re
import secrets
from collections.abc import Mapping

from django.db import transaction

from annotation.db.fast_rows import fetch
from annotation.models import Enrolment, Participant, ProlificStudy, ProlificSubmission, Study
from annotation.prolific.replies import IDENTIFIER_PATTERN
from annotation.prolific.verification import vouches_for
from annotation.tokens import new_token
from annotation.work.enrolment import Refusal, Refused, enrol
from annotation.work.exclusions import exclude
from scoring.errors import InputError

log = logging.getLogger(__name__)
PROLIFIC = Participant.Source.PROLIFIC
PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
IDENTIFIER = re.compile(IDENTIFIER_PATTERN)


def study_url(study: Study) -> str:
    """The link to paste into Prolific, which fills in the placeholders."""
    return study.link + "?" + "&".join(f"{name}={{{{%{name}%}}}}" for name in PARAMETERS)


def completion_url(code: str) -> str:
    return f"https://app.prolific.com/submissions/complete?cc={code}"


def enter(study: Study, parameters: Mapping[str, str], current: Enrolment | None = None) -> Enrolment:
    """The enrolment of whoever followed a Prolific link. `current` is the one that their browser already holds.

    A Prolific ID is no secret, so resuming in another browser also takes the submission's ID. With an API token and
    a linked study, Prolific has to vouch for the two. That takes a network call, so open no transaction around this.
    """
    person, submission = parameters.get("PROLIFIC_PID", ""), parameters.get("SESSION_ID", "")
    held = current if current and current.submission_id and current.participant.external_id == person else None
    if held and held.submission_id == submission:
        return held
    try:
        if not (IDENTIFIER.fullmatch(person) and IDENTIFIER.fullmatch(submission)):
            raise Refused(study, Refusal.NEEDS_PROLIFIC)
        has_token = "EXISTS (SELECT 1 FROM annotation_prolificaccount WHERE project_id = %s)"
        linked = f"study_id = %s AND remote_id <> '' AND {has_token}"
        if links := fetch(ProlificStudy, linked, study.pk, study.project_id):
            return _enter_verified(study, links[0], person, submission, parameters.get("prolific_token", ""))
        return _enter_on_trust(study, person, submission)
    except Refused:
        if held:  # a broken link takes nothing away from the browser that began
            return held
        raise


def _enter_on_trust(study: Study, person: str, submission: str) -> Enrolment:
    enrolment = enrol(study, PROLIFIC, person, submission_id=submission)
    if not secrets.compare_digest(enrolment.submission_id, submission):
        raise Refused(study, Refusal.STARTED_ELSEWHERE)
    return enrolment


def _enter_verified(study: Study, link: ProlificStudy, person: str, submission: str, signed: str) -> Enrolment:
    earlier = study.enrolments.filter(participant__source=PROLIFIC, participant__external_id=person).first()
    resuming = earlier if earlier and secrets.compare_digest(earlier.submission_id, submission) else None
    if resuming and resuming.verified:
        return resuming
    try:
        vouched = vouches_for(study, link, person, submission, signed)
    except InputError as error:
        if resuming:
            return resuming
        log.warning("Study %s can't verify entrants: %s", study.slug, error)
        raise Refused(study, Refusal.CANNOT_VERIFY) from None
    if not vouched:
        raise Refused(study, Refusal.UNVERIFIED)
    return _enrol_verified(study, person, submission)


@transaction.atomic
def _enrol_verified(study: Study, person: str, submission: str) -> Enrolment:
    enrolment = enrol(study, PROLIFIC, person, submission_id=submission, verified=True)
    locked = Enrolment.objects.select_for_update().filter(pk=enrolment.pk, participant=enrolment.participant).first()
    if locked is None:  # their other tab set a squatter aside just now
        return _enrol_verified(study, person, submission)
    if locked.submission_id != submission:
        if not locked.verified:
            _set_aside(locked)
            return _enrol_verified(study, person, submission)
        if locked.has_left:  # their work belongs to the submission that it was done under
            return locked
        ProlificSubmission.objects.filter(enrolment=locked).delete()
    locked.submission_id, locked.verified = submission, True
    locked.save(update_fields=["submission_id", "verified"])
    return locked


def _set_aside(squatter: Enrolment) -> None:
    """Take the Prolific ID away from someone who entered under it unchecked. Their answers are kept, but excluded."""
    study, pseudonym = squatter.study, squatter.participant.pseudonym
    # No Prolific link can hold a colon, so nobody can enter under this one.
    nobody = Participant.objects.create(project=study.project, source=PROLIFIC, external_id=f"unverified:{new_token()}")
    study.events.filter(rater=pseudonym).update(rater=nobody.pseudonym)
    squatter.participant, squatter.submission_id = nobody, ""
    squatter.save(update_fields=["participant", "submission_id"])
    exclude(squatter, None, "Entered unverified, under a Prolific ID whose owner then came with another submission.")
