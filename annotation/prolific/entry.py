"""The way in from Prolific, and the way back."""

import re
import secrets
from collections.abc import Mapping

from annotation.enrolment import Refusal, Refused, enrol
from annotation.models import Enrolment, Participant, Study

PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
IDENTIFIER = re.compile(r"[A-Za-z0-9_-]{1,100}")


def study_url(study: Study) -> str:
    """The link to paste into Prolific, which fills in the placeholders."""
    return study.link + "?" + "&".join(f"{name}={{{{%{name}%}}}}" for name in PARAMETERS)


def completion_url(code: str) -> str:
    return f"https://app.prolific.com/submissions/complete?cc={code}"


def enter(study: Study, parameters: Mapping[str, str], current: Enrolment | None = None) -> Enrolment:
    """The enrolment of whoever followed a Prolific link. `current` is the one that their browser already holds.

    A Prolific ID is no secret, so resuming in another browser also takes the submission's ID.
    """
    person, submission = parameters.get("PROLIFIC_PID", ""), parameters.get("SESSION_ID", "")
    if current and current.submission_id and current.participant.external_id == person:
        return current
    if not (IDENTIFIER.fullmatch(person) and IDENTIFIER.fullmatch(submission)):
        raise Refused(study, Refusal.NEEDS_PROLIFIC)
    enrolment = enrol(study, Participant.Source.PROLIFIC, person, submission_id=submission)
    if not secrets.compare_digest(enrolment.submission_id, submission):
        raise Refused(study, Refusal.STARTED_ELSEWHERE)
    return enrolment
