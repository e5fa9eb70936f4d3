"""Keeps one phase from showing the scores that another hides, as it would if they shared gold data."""

from datetime import datetime

from django.utils import timezone

from annotation.competitions import access, data
from annotation.competitions.definition import definition_of
from annotation.models.competitions import Phase
from annotation.studies.lifecycle import Upload
from scoring.errors import InputError
from scoring.formats.labels import listed
from scoring.wording import counted

_HOW_MUCH = {hidden: level for level, hidden in enumerate(Phase.Secrecy.values)}


def check_kept(phase: Phase, file: Upload | None = None) -> None:
    """`phase` has its new settings, and `file` is its new gold data if it gets any. This reads files, so it is slow."""
    metric = definition_of(phase.competition).metric()
    for other in phase.competition.phases.exclude(pk=phase.pk):
        hidden, showing = (phase, other) if _shows_more(other, phase) else (other, phase)
        if not _shows_more(showing, hidden):
            continue
        golds = (data.read_gold(metric, each) for each in (data.gold_file(other), file or data.gold_file(phase)))
        if shared := data.shared_items(*golds):
            raise InputError(
                f"The phase {showing.name} would give away the scores that {hidden.name} hides, as they share "
                f"{counted(len(shared), 'item')}: {listed(shared, 5)}. Give each its own data, hide as much in both "
                f"until the same deadline, or open {showing.name} after that of {hidden.name}."
            )


def _shows_more(phase: Phase, hidden: Phase) -> bool:
    """Whether, at some time before the hidden phase's deadline, the other shows what it keeps back."""
    if hidden.hide == Phase.Secrecy.NOTHING or access.stage(hidden) == "closed":
        return False
    if not _before(phase.opens_at or timezone.now(), hidden.closes_at):
        return False
    ends_sooner = phase.closes_at is not None and _before(phase.closes_at, hidden.closes_at)
    return _HOW_MUCH[phase.hide] < _HOW_MUCH[hidden.hide] or ends_sooner


def _before(moment: datetime, deadline: datetime | None) -> bool:
    return deadline is None or moment < deadline
