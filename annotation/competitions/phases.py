"""What an organizer does to a phase."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.db import IntegrityError, transaction
from django.utils.text import slugify

from annotation.competitions import clock, data, jobs, submissions
from annotation.competitions.definition import PhaseSettings, definition_of, parse
from annotation.errors import DefinitionError
from annotation.models import Dataset, Item, Score, System
from annotation.models.competitions import Competition, EntrantFile, GoldFile, Phase
from annotation.studies import Upload
from scoring.errors import InputError
from scoring.formats.labels import listed


def add(competition: Competition, settings: PhaseSettings, file: Upload, *, trivial_baseline: bool = True) -> Phase:
    """`file` is the gold data. The trivial baseline shows what a score is worth when nothing was tried."""
    prepared = data.prepare(competition, definition_of(competition), file, settings.name)
    with transaction.atomic():
        data.lock(competition)
        dataset = Dataset.objects.create(project=competition.project, name=f"{competition.slug}: {settings.name}")
        Item.objects.bulk_create(Item(dataset=dataset, key=item) for item in prepared.ids)
        phase = Phase(competition=competition, dataset=dataset, items=len(prepared.ids))
        _save(phase, settings)
        store_data(phase, prepared)
        if trivial_baseline:
            submissions.add_constant_baseline(phase)
    return phase


def settings_of(phase: Phase) -> dict[str, Any]:
    return {name: getattr(phase, name) for name in PhaseSettings.model_fields}


@transaction.atomic
def update(phase: Phase, changes: Mapping[str, object]) -> None:
    data.lock(phase.competition)
    phase.refresh_from_db(fields=list(PhaseSettings.model_fields))
    _save(phase, parse(PhaseSettings, {**settings_of(phase), **changes}))


def replace_data(phase: Phase, file: Upload) -> None:
    """For correcting references. Every submission is scored afresh, and no attempt is used."""
    prepared = data.prepare(phase.competition, definition_of(phase.competition), file, phase.name)
    with transaction.atomic():
        data.lock(phase.competition)
        store_data(phase, prepared)
        jobs.queue(phase, jobs.counted(phase), list(definition_of(phase.competition).metrics))
        Score.objects.filter(run__submission__phase=phase).delete()


@transaction.atomic
def delete(phase: Phase) -> None:
    data.lock(phase.competition)
    if phase.submissions.exclude(team=None).exists():
        raise InputError("Teams have submitted in this phase, so it is kept. Give it a deadline instead.")
    systems = list(phase.submissions.values_list("run__system_id", flat=True))
    phase.dataset.delete()
    System.objects.filter(pk__in=systems, runs=None, spec="").delete()


def store_data(phase: Phase, prepared: data.PhaseData) -> None:
    """Keep the gold file and the entrants' file. A phase's ids never change."""
    name, content = prepared.gold_file
    if differing := sorted(set(phase.dataset.items.values_list("key", flat=True)) ^ set(prepared.ids)):
        raise InputError(
            f"{name} doesn't have the same ids as the phase's data: it adds or lacks {listed(differing, 5)}. "
            "For other items, add another phase."
        )
    phase.dataset.warnings = prepared.warnings
    phase.dataset.save(update_fields=["warnings"])
    GoldFile.objects.update_or_create(phase=phase, defaults={"name": name, "content": content})
    public = {"name": file_name(phase, prepared.entrants_suffix), "content": prepared.entrants_content}
    EntrantFile.objects.update_or_create(phase=phase, competition=phase.competition, defaults=public)


def file_name(phase: Phase, ending: str) -> str:
    return f"{phase.competition.slug}-{slugify(phase.name) or phase.pk}{ending}"


def _save(phase: Phase, settings: PhaseSettings) -> None:
    phase.name, phase.cap, phase.hide = settings.name, settings.cap, settings.hide
    phase.opens_at = _instant(phase, "opens_at", settings.opens_at)
    phase.closes_at = _instant(phase, "closes_at", settings.closes_at)
    if phase.opens_at and phase.closes_at and phase.closes_at <= phase.opens_at:
        raise DefinitionError([(("closes_at",), "Put the deadline after the phase opens.")])
    try:
        with transaction.atomic():
            phase.save()
    except IntegrityError as error:
        raise DefinitionError([(("name",), "Another phase has this name. Choose another.")]) from error


def _instant(phase: Phase, setting: str, moment: datetime | None) -> datetime | None:
    if moment in (None, getattr(phase, setting)):
        return moment
    try:
        return clock.instant(moment, phase.competition.document["time_zone"], is_deadline=setting == "closes_at")
    except InputError as error:
        raise DefinitionError([((setting,), str(error))]) from error
