"""What an organizer does to a study."""

import math
from collections.abc import Mapping
from contextlib import suppress
from operator import attrgetter
from typing import Any

from django.db import DatabaseError, IntegrityError, transaction
from django.utils import timezone

from annotation.db import blobs
from annotation.db.batches import Batches
from annotation.errors import DefinitionError
from annotation.jobs import queue
from annotation.models import Blob, Event, Project, ProlificStudy, Publication, SourceFile, Study, User
from annotation.studies import blinding, importing, live_systems, removal
from annotation.studies.definition import LiveDefinition, StudyDefinition
from annotation.studies.input_files import stored_files
from annotation.studies.planning import fewest_raters
from annotation.studies.plans import Plan, Summary
from annotation.studies.registry import KINDS, definition_of, document_of, parse_definition, summary_of
from annotation.studies.tasks import store_checks
from annotation.systems import catalogue
from scoring.errors import InputError

State = Study.State
Upload = tuple[str, bytes]  # a file's name and content
# Each action, with the states that it starts from and the one that it leads to.
TRANSITIONS = {
    "launch": ((State.DRAFT, State.PAUSED, State.CLOSED), State.OPEN),
    "pause": ((State.OPEN,), State.PAUSED),
    "close": ((State.OPEN, State.PAUSED), State.CLOSED),
}
# Someone in a browser waits for files up to this size. For larger ones, they watch a job.
QUICK_BYTES = 1_000_000
PROLIFIC_JOB, SUMMARY_JOB = "prolific_sync", "summarise"


def check(definition: StudyDefinition, files: Mapping[str, bytes]) -> Plan:
    return importing.plan(definition, files)


def create(
    project: Project,
    definition: StudyDefinition,
    files: Mapping[str, bytes],
    actor: User | None = None,
    *,
    simulated: bool = False,
    keep_if_unfit: bool = False,
    wait: bool = True,
    replacing: Study | None = None,
) -> Study:
    """Make a draft, whole or not at all. `keep_if_unfit` keeps it when its files don't fit, to be mended later.

    Without `wait`, a worker imports large files, and the draft is kept whether or not they fit. The study that it
    is `replacing` stays until the new one is whole, and hands it its name and its public link.
    """
    study = Study(project=project, kind=definition.kind, simulated=simulated, hidden_at=timezone.now())
    _set_definition(study, definition, replacing)
    outcome = None
    if wait or _is_quick(files):
        outcome = importing.try_plan(definition, files) if keep_if_unfit else check(definition, files)
    study.save()
    try:
        _attach(study, blobs.store_all(files))
        if outcome:
            importing.fill(study, outcome, Batches())
        with transaction.atomic():
            if replacing:
                _hide(replacing)
                Publication.objects.filter(study=replacing).update(study=study)
            study.hidden_at = None
            _save(study, "hidden_at", "summary", "state", "simulated")
            Event.objects.create(study=study, actor=actor, action="created")
            if outcome is None:
                importing.begin(study, here=False)
    except Exception:
        with suppress(DatabaseError):  # a worker tidies up later
            removal.purge(study)
        raise
    if replacing:
        (removal.purge if wait else removal.purge_soon)(replacing)
    return study


def update(
    study: Study,
    definition: StudyDefinition,
    actor: User | None = None,
    files: Mapping[str, bytes] | None = None,
    *,
    keep_if_unfit: bool = True,
    wait: bool = True,
) -> None:
    """Change a study's settings and, if given, replace its files. After launch, only live settings may change.

    Only what the change touches is made again. The options are those of `create`.
    """
    old = definition_of(study)
    if definition.kind != old.kind:
        raise DefinitionError([(("kind",), "A study keeps its kind. Make a new study instead.")])
    changed = [name for name in type(old).model_fields if getattr(old, name) != getattr(definition, name)]
    _check_may_change(study, [*changed, *([] if files is None else ["files"])])
    if not changed and files is None:
        return
    event = Event(study=study, actor=actor, action="changed", detail=", ".join(changed) or "files")
    planned = set(changed) - old.UNPLANNED_SETTINGS
    if files is None and not planned:
        return _change_settings(study, definition, summary_of(study), event)
    only_summary = files is None and planned <= old.SUMMARY_SETTINGS and not summary_of(study).problems
    files = stored_files(study) if files is None else files
    if study.state != State.DRAFT:
        # That setting bears only on the fewest raters, a figure that can follow.
        later = not wait and planned == {"tasks_per_rater"} and not _is_quick(files)
        summary = summary_of(study) if later else _summary_after_launch(study, definition, files)
        _change_settings(study, definition, summary, event)
        if later:
            queue.enqueue(study, SUMMARY_JOB)
        return
    outcome = importing.try_plan(definition, files) if wait or only_summary or _is_quick(files) else None
    if isinstance(outcome, DefinitionError) and not keep_if_unfit:
        raise outcome
    if only_summary and outcome and (plan := _if_same_tasks(study, outcome)):
        return _change_settings(study, definition, plan.summary, event, plan if "checks" in planned else None)
    _import_again(study, definition, files, outcome, event)


def summarise_in_background(running: queue.Running) -> None:
    study = running.study
    summary = _summary_after_launch(study, definition_of(study), stored_files(study))
    with running.finishing():
        unchanged = Study.objects.filter(pk=study.pk, document=study.document, revision=study.revision)
        if not unchanged.update(summary=summary.model_dump(mode="json")):
            queue.enqueue(study, SUMMARY_JOB)


def _summary_after_launch(study: Study, definition: StudyDefinition, files: Mapping[str, bytes]) -> Summary:
    plan = _if_same_tasks(study, importing.try_plan(definition, files))
    stored = summary_of(study)
    if plan is None and study.growths.exclude(added_at=None).exists():  # it has more tasks than its files plan
        rivals = 1 if definition.repeat_items else math.ceil(stored.tasks / stored.items)
        fewest = fewest_raters(definition, stored.judgments, stored.tasks_per_rater)
        stored.raters = max(rivals * definition.ratings_per_task, fewest)
    kept = {"warnings": stored.warnings, "criteria_added_at": stored.criteria_added_at}
    return plan.summary.model_copy(update=kept) if plan else stored


def _if_same_tasks(study: Study, outcome: importing.Outcome) -> Plan | None:
    """A file that was imported by an earlier version may be read otherwise today."""
    if isinstance(outcome, DefinitionError):
        return None
    design = attrgetter("systems", "tasks", "per_screen")
    return outcome if design(outcome.summary) == design(summary_of(study)) else None


def _is_quick(files: Mapping[str, bytes]) -> bool:
    return sum(map(len, files.values())) <= QUICK_BYTES


def _check_may_change(study: Study, names: list[str]) -> None:
    live = definition_of(study).live_settings()
    if study.state != State.DRAFT and (frozen := [name for name in names if name not in live]):
        advice = "This can't change after launch, as answers depend on it. Grow the study, or clone it."
        raise DefinitionError([((name,), advice) for name in frozen])
    if "slug" in names:
        _check_not_named_elsewhere(study)


def _change_settings(
    study: Study, definition: StudyDefinition, summary: Summary, event: Event, new_checks: Plan | None = None
) -> None:
    summary.warnings = blinding.with_wording_warnings(summary.warnings, definition, summary.systems)
    with transaction.atomic():
        _lock_unchanged(study)
        _set_definition(study, definition)
        study.summary = summary.model_dump(mode="json")
        _save(study, "slug", "document", "summary")
        event.save()
        if new_checks:
            store_checks(study, new_checks.checks)
    if study.state != State.DRAFT:
        KINDS[study.kind].after_change(study)


def _import_again(
    study: Study,
    definition: StudyDefinition,
    files: Mapping[str, bytes],
    outcome: importing.Outcome | None,
    event: Event,
) -> None:
    present = {file.name: file.blob for file in study.files.select_related("blob")}
    kept = {name: blob for name, blob in present.items() if name in files and blob.read() == files[name]}
    contents = {name: kept.get(name) or blobs.store(content) for name, content in files.items()}
    with transaction.atomic():
        _lock_unchanged(study)
        _set_definition(study, definition)
        _save(study, "slug", "document")
        if isinstance(definition, LiveDefinition) and outcome and not isinstance(outcome, DefinitionError):
            live_systems.resolve(study.project, definition)  # now, while a refusal still changes nothing
        _attach(study, contents)
        event.save()
        job = importing.begin(study, here=outcome is not None)
    if outcome:
        importing.run_here(study, job, outcome)


def _lock_unchanged(study: Study) -> None:
    """Hold the study until the transaction ends, unless it is no longer as the caller saw it."""
    now = Study.objects.select_for_update().filter(pk=study.pk).first()
    if now and now.importing:
        raise InputError(importing.UNDER_WAY)
    if now and study.state == State.DRAFT and now.state != State.DRAFT:
        raise InputError("Someone launched this study just now, so nothing was changed.")
    if now is None or (now.document, now.dataset_id) != (study.document, study.dataset_id):
        raise InputError("Someone changed this study just now, so nothing was saved. Look at it, and try again.")


def _set_definition(study: Study, definition: StudyDefinition, replacing: Study | None = None) -> None:
    _check_keep_out(study, definition)
    if study.project.studies.filter(slug=definition.slug).exclude(pk=(replacing or study).pk).exists():
        raise _name_taken(definition.slug)
    study.slug, study.document = definition.slug, definition.model_dump(mode="json")


def _save(study: Study, *fields: str) -> None:
    try:
        study.save(update_fields=fields)
    except IntegrityError as error:
        raise _name_taken(study.slug) from error


def _name_taken(slug: str) -> DefinitionError:
    return DefinitionError([(("slug",), f"This project already has a study called {slug}. Choose another.")])


def _attach(study: Study, contents: Mapping[str, Blob]) -> None:
    study.files.all().delete()
    SourceFile.objects.bulk_create(SourceFile(study=study, name=name, blob=blob) for name, blob in contents.items())


def attach_files(
    study: Study, data: Upload | None, systems: list[Upload], actor: User | None = None, *, wait: bool = True
) -> None:
    """Give a draft new data, or more systems. A file takes the place of one that has its name."""
    definition, files = with_uploads(definition_of(study), stored_files(study), data, systems)
    update(study, definition, actor, files, wait=wait)


def with_uploads(
    definition: StudyDefinition, files: dict[str, bytes], data: Upload | None, systems: list[Upload]
) -> tuple[StudyDefinition, dict[str, bytes]]:
    """The definition that uses the uploads too, and the files that it then names."""
    files = files | _by_name(data, systems)
    changes = definition.with_files(data and data[0], [name for name, _ in systems])
    definition = parse_definition(definition.model_dump(mode="json") | changes)
    return definition, {name: files[name] for name in definition.file_names() if name in files}


def detach_file(study: Study, name: str, actor: User | None = None, *, wait: bool = True) -> None:
    files = stored_files(study)
    files.pop(name, None)
    additions = [each for each in definition_of(study).additions if name not in each.file_names]  # each goes as a whole
    definition = revised(study, additions=additions, **definition_of(study).without_file(name))
    kept = {each: content for each, content in files.items() if each not in definition_of(study).added_files}
    update(study, definition, actor, kept | {each: files[each] for each in definition.added_files}, wait=wait)


def _by_name(data: Upload | None, systems: list[Upload]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for name, content in [*([data] if data else []), *systems]:
        if name in files:
            raise InputError(f"Two of the files are called {name}. Name each file after its system.")
        files[name] = content
    return files


def revised(study: Study, **changes: object) -> StudyDefinition:
    """The study's definition with these settings replaced, validated."""
    return parse_definition(document_of(study) | changes)


@transaction.atomic
def change_state(study: Study, action: str, actor: User | None = None, why: str = "", trial: bool = True) -> None:
    sources, target = TRANSITIONS[action]
    study.refresh_from_db(from_queryset=Study.objects.select_for_update())
    if study.state == target:
        return
    if study.state not in sources:
        raise InputError(f"Can't {action} a study whose state is {study.state}.")
    if study.importing:
        raise InputError(importing.UNDER_WAY)
    if problems := summary_of(study).problems:
        raise InputError("\n".join(["Mend the study's data before you launch it.", *problems]))
    study.state, study.archived = target, study.archived and target != State.OPEN
    study.save(update_fields=["state", "archived"])
    Event.objects.create(study=study, actor=actor, action=target, detail=why)
    tell_prolific(study)
    if target == State.OPEN:
        KINDS[study.kind].after_change(study, reopened=True)
        if not study.simulated:
            catalogue.load_ahead(study, trial=trial)


@transaction.atomic
def set_archived(study: Study, archived: bool, actor: User | None = None) -> None:
    """Opening a study takes it out of the archive again."""
    study.refresh_from_db(from_queryset=Study.objects.select_for_update())
    if archived and study.state == State.OPEN and not study.simulated:
        raise InputError("Raters can still enter this study. Close it first.")
    if study.archived != archived:
        study.archived = archived
        study.save(update_fields=["archived"])
        Event.objects.create(study=study, actor=actor, action="archived" if archived else "restored")


def tell_prolific(study: Study) -> None:
    """Call it when a study's state has changed. It only asks for a job, so a transaction may be open."""
    link = ProlificStudy.objects.filter(study=study, study__project__prolific_account__isnull=False).first()
    # The status may be behind: a draft can be published on Prolific's own site, or the reply to publishing be lost.
    if link and link.remote_id and link.status != link.COMPLETED:
        queue.enqueue(study, PROLIFIC_JOB)


def why_paused(study: Study) -> str:
    """Empty unless the study has paused itself."""
    pauses = study.events.filter(action=State.PAUSED).order_by("pk")
    return (study.state == State.PAUSED and pauses.values_list("detail", flat=True).last()) or ""


def clone(study: Study, slug: str, actor: User | None = None, **options: Any) -> Study:
    """A draft with the same settings and files, and its own link and codes. The options are those of `create`."""
    definition = revised(study, slug=slug, codes={})
    return create(study.project, definition, stored_files(study), actor, keep_if_unfit=True, **options)


def delete(study: Study) -> None:
    """Only where no person's work would go with it."""
    _hide(study)
    removal.purge_soon(study)


@transaction.atomic
def _hide(study: Study) -> None:
    """The first step in deleting it, which frees its name."""
    queue.cancel_all(study)
    study.refresh_from_db(from_queryset=Study.with_hidden.select_for_update())
    if not study.simulated and study.state != State.DRAFT:
        raise InputError("Only drafts and rehearsals can be deleted. Close the study instead.")
    _check_not_named_elsewhere(study)
    study.hidden_at = timezone.now()
    study.save(update_fields=["hidden_at"])


def _check_keep_out(study: Study, definition: StudyDefinition) -> None:
    """A misspelt name would quietly keep nobody out."""
    known = set(study.project.studies.filter(simulated=False).values_list("slug", flat=True))
    if unknown := [slug for slug in definition.keep_out if slug not in known]:
        raise DefinitionError([(("keep_out",), f"This project has no study called {unknown[0]}. Check the name.")])


def _check_not_named_elsewhere(study: Study) -> None:
    for other in study.project.studies.filter(simulated=False).exclude(pk=study.pk):
        if study.slug in definition_of(other).keep_out:
            advice = f"{other.slug} keeps out this study's participants by its name. Change that there first."
            raise DefinitionError([(("slug",), advice)])
