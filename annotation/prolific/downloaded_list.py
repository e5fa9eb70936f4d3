"""Checks those who came by a pasted link against the list of submissions that an organizer downloaded from Prolific."""

from collections.abc import Sequence
from dataclasses import dataclass

from annotation.models import Enrolment, Event, ProlificSubmission, Study, User
from annotation.prolific import links, submissions
from annotation.prolific.entry import IDENTIFIER
from annotation.prolific.replies import RemoteSubmission
from annotation.studies.input_files import on_disk
from annotation.studies.lifecycle import Upload
from annotation.work import exclusions
from scoring.errors import InputError
from scoring.formats.prolific_list import ListedSubmission, read_prolific_list

CHECKED = "checked Prolific's list"  # in the log
_SETTLED = (ProlificSubmission.APPROVED, ProlificSubmission.RETURNED)


@dataclass(frozen=True)
class Reconciliation:
    """People go by pseudonym."""

    confirmed: int
    returned: list[str]
    unlisted: list[str]  # excluded, since Prolific has no such submission
    too_recent: list[str]  # not on the list, but they came after all that it shows, so they still count
    unmatched: dict[str, int]  # by status, the list's submissions from people who never got in here


def reconcile(study: Study, files: Sequence[Upload], actor: User | None = None) -> Reconciliation:
    """Several files are for several Prolific studies that sent people to this one."""
    links.check_recruitable(study)
    if not files:
        raise InputError("Choose the file that you downloaded from Prolific.")
    listed = [row for file in files for row in _read(study, file)]
    entrants, pairs = list(submissions.entrants(study)), {(row.id, row.participant) for row in listed}
    found = [each for each in entrants if _ids(each) in pairs]
    # The list doesn't say when it was downloaded, but it was no sooner than this.
    as_of = max([each.created_at for each in found] + [row.last_change for row in listed if row.last_change])
    missing = [each for each in entrants if each.submission_id and not each.verified and _ids(each) not in pairs]
    # A submission that is there under another person's ID needs no newer list to settle it.
    taken = {row.id for row in listed} | {row.participant for row in listed}
    unlisted = [each for each in missing if each.created_at <= as_of or taken & set(_ids(each))]
    # The list may be older than a return that is known already, so only an approval undoes one.
    returned = {each.submission_id for each in entrants if each.withdrawn}
    believed = (row for row in listed if row.id not in returned or row.status in _SETTLED)
    unmatched = submissions.store(study, {row.id: _as_remote(row) for row in believed}.values())
    for enrolment in unlisted:
        exclusions.set_aside_as_unlisted(enrolment, actor)
    detail = f"Confirmed: {len(found):,}. Not on it: {len(missing):,}."
    Event.objects.create(study=study, actor=actor, action=CHECKED, detail=detail)
    return Reconciliation(
        confirmed=len(found),
        returned=[each.participant.pseudonym for each in submissions.entrants(study).filter(withdrawn=True)],
        unlisted=[each.participant.pseudonym for each in unlisted],
        too_recent=[each.participant.pseudonym for each in missing if each not in unlisted],
        unmatched=dict(unmatched),
    )


def _read(study: Study, file: Upload) -> list[ListedSubmission]:
    with on_disk(dict([file])) as locate:
        listed = read_prolific_list(locate(file[0]))
    if odd := next((row.id for row in listed if not IDENTIFIER.fullmatch(row.id)), None):
        raise InputError(f"{file[0]} has {odd[:40]!r} for a submission's ID. Give the file as Prolific wrote it.")
    if not {(row.id, row.participant) for row in listed} & set(map(_ids, submissions.entrants(study))):
        advice = "Check that it is the list of the Prolific study that sent people here."
        raise InputError(f"Nobody in {file[0]} entered this study, so nothing was changed. {advice}")
    return listed


def _ids(enrolment: Enrolment) -> tuple[str, str]:
    return enrolment.submission_id, enrolment.participant.external_id


def _as_remote(row: ListedSubmission) -> RemoteSubmission:
    facts = {"participant": row.participant, "status": row.status, "entered_code": row.code, "time_taken": row.seconds}
    return RemoteSubmission.model_validate({"id": row.id, **facts})
