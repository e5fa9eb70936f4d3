"""Takes a rater's answers out of the results, puts them back, or erases the person altogether."""

from django.db import transaction
from django.db.models import F

from annotation import follow_ups, jobs, slots
from annotation.assignment import lock
from annotation.enrolment import has_worked, leave, reopen
from annotation.kinds import kind_of
from annotation.models import Assignment, Bundle, Comparison, Enrolment, Event, Participant, Report, Study, User
from scoring.errors import InputError

State = Assignment.State
MAX_REASON_LENGTH = 1000


@transaction.atomic
def exclude(enrolment: Enrolment, actor: User | None, reason: str = "") -> None:
    """Stop counting this rater's answers and reopen their slots. Nothing is deleted."""
    _check_reason(reason)
    lock(enrolment)
    if enrolment.excluded:
        return
    _withdraw(enrolment)
    _note_change(enrolment, actor, "excluded", reason)


@transaction.atomic
def reinstate(enrolment: Enrolment, actor: User | None, reason: str = "") -> int:
    """Count this rater's answers again. Returns how many found their slot refilled, and so are kept as late."""
    _check_reason(reason)
    lock(enrolment)
    if not enrolment.excluded:
        return 0
    enrolment.excluded = False
    enrolment.save(update_fields=["excluded"])
    if enrolment.stage == Enrolment.Stage.NO_WORK:
        reopen(enrolment)
    elif enrolment.stage == Enrolment.Stage.FAILED_CHECKS:  # work that counts is work that is paid for
        enrolment.stage = Enrolment.Stage.FINISHED
        enrolment.save(update_fields=["stage"])
    surplus = 0
    for answer in enrolment.assignments.filter(state=State.EXCLUDED).select_related("task").order_by("task_id"):
        answer.state = State.DONE if slots.retake(answer) else State.LATE
        answer.save(update_fields=["state"])
        surplus += answer.state == State.LATE
    refilled = f" Answers kept as late, because others filled their slots: {surplus}." if surplus else ""
    _note_change(enrolment, actor, "reinstated", f"{reason}{refilled}".strip())
    return surplus


@transaction.atomic
def erase(participant: Participant, actor: User | None) -> None:
    """Delete all that the project holds about a person, in every study, and reopen their slots. This is final."""
    for enrolment in participant.enrolments.select_related("study"):
        study = enrolment.study
        lock(enrolment)
        _withdraw(enrolment)
        follow_ups.withdraw(enrolment)
        kind_of(study).erase(enrolment)
        Comparison.objects.filter(assignment__enrolment=enrolment).delete()
        enrolment.assignments.all().delete()
        enrolment.delete()
        study.events.filter(rater=participant.pseudonym).update(rater="", detail="")
        Report.objects.filter(study=study).delete()
        Bundle.objects.filter(study=study).delete()
        Event.objects.create(study=study, actor=actor, action="erased", detail="A participant's data was erased.")
        _refit(study)
    participant.delete()


def _withdraw(enrolment: Enrolment) -> None:
    if not enrolment.has_left:
        # An exclusion is about the data. Whoever has worked still gets the code that pays.
        leave(enrolment, Enrolment.Stage.FINISHED if has_worked(enrolment) else Enrolment.Stage.NO_WORK)
    enrolment.excluded = True
    enrolment.save(update_fields=["excluded"])
    enrolment.assignments.filter(state=State.LATE).update(state=State.EXCLUDED)
    # In task order, so that two exclusions at once can't deadlock.
    for answer in enrolment.assignments.filter(state=State.DONE).select_related("task").order_by("task_id"):
        slots.release(answer, State.EXCLUDED)


def _check_reason(reason: str) -> None:
    if len(reason) > MAX_REASON_LENGTH:
        raise InputError(f"The reason is over the limit of {MAX_REASON_LENGTH:,} characters. Shorten it.")


def _note_change(enrolment: Enrolment, actor: User | None, action: str, detail: str) -> None:
    rater = enrolment.participant.pseudonym
    Event.objects.create(study=enrolment.study, actor=actor, action=action, rater=rater, detail=detail)
    _refit(enrolment.study)


def _refit(study: Study) -> None:
    Study.objects.filter(pk=study.pk).update(revision=F("revision") + 1)
    jobs.enqueue(study, "report")
    kind_of(study).after_change(study)
