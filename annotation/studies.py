"""What an organizer does to a study."""

from collections.abc import Mapping

from django.db import IntegrityError, transaction

from annotation import jobs, sql
from annotation import systems as live_systems
from annotation.definition import StudyDefinition
from annotation.errors import DefinitionError
from annotation.kinds import KINDS, definition_of, parse_definition, summary_of
from annotation.kinds.base import Plan, Summary
from annotation.models import (
    Assignment,
    Comparison,
    Dataset,
    Event,
    Participant,
    Project,
    SourceFile,
    Study,
    User,
)
from annotation.sources import on_disk, stored_files
from scoring.errors import InputError

State = Study.State
Upload = tuple[str, bytes]  # a file's name and content
# Each action, with the states that it starts from and the one that it leads to.
TRANSITIONS = {
    "launch": ((State.DRAFT, State.PAUSED, State.CLOSED), State.OPEN),
    "pause": ((State.OPEN,), State.PAUSED),
    "close": ((State.OPEN, State.PAUSED), State.CLOSED),
}


def check(definition: StudyDefinition, files: Mapping[str, bytes]) -> Plan:
    """Read the files and plan the work, without touching the database."""
    with on_disk(files) as locate:
        return KINDS[definition.kind].plan(definition, locate)


def create(
    project: Project,
    definition: StudyDefinition,
    files: Mapping[str, bytes],
    actor: User | None = None,
    *,
    simulated: bool = False,
    keep_if_unfit: bool = False,
) -> Study:
    """Make a draft, whole or not at all. `keep_if_unfit` keeps it when its files don't fit, to be mended later."""
    plan = _try_plan(definition, files) if keep_if_unfit else check(definition, files)
    with transaction.atomic():
        study = Study(project=project, kind=definition.kind, simulated=simulated)
        _store(study, definition, files, plan)
        Event.objects.create(study=study, actor=actor, action="created")
    return study


def update(
    study: Study,
    definition: StudyDefinition,
    actor: User | None = None,
    files: Mapping[str, bytes] | None = None,
) -> None:
    """Change a study's settings and, if given, replace its files. After launch, only live settings may change."""
    old = definition_of(study)
    if definition.kind != old.kind:
        raise DefinitionError([(("kind",), "A study keeps its kind. Make a new study instead.")])
    changed = [name for name in type(old).model_fields if getattr(old, name) != getattr(definition, name)]
    if study.state == State.DRAFT:
        if "slug" in changed:
            _check_not_named_elsewhere(study)
        _replan(study, definition, stored_files(study) if files is None else files)
    else:
        frozen = [name for name in changed if name not in old.LIVE_SETTINGS] + ([] if files is None else ["files"])
        if frozen:
            advice = "This can't change after launch, as answers depend on it. Clone the study instead."
            raise DefinitionError([((name,), advice) for name in frozen])
        _check_keep_out(study, definition)
        before, study.document = study.document, definition.model_dump(mode="json")
        if {"tasks_per_rater", "budget"} & set(changed):  # the number of raters needed follows from these
            study.summary = check(definition, stored_files(study)).summary.model_dump(mode="json")
        _save_settings(study, before)
        KINDS[study.kind].after_change(study)
    if changed or files is not None:
        Event.objects.create(study=study, actor=actor, action="changed", detail=", ".join(changed) or "files")


@transaction.atomic
def _save_settings(study: Study, before: dict[str, object]) -> None:
    if Study.objects.select_for_update().get(pk=study.pk).document != before:
        raise InputError("Someone changed this study just now, so nothing was saved. Look at it, and try again.")
    study.save(update_fields=["document", "summary"])


def attach_files(study: Study, data: Upload | None, systems: list[Upload], actor: User | None = None) -> None:
    """Give a draft new data, or more systems. A file takes the place of one that has its name."""
    files = stored_files(study) | _by_name(data, systems)
    definition = revised(study, **definition_of(study).with_files(data and data[0], [name for name, _ in systems]))
    update(study, definition, actor, {name: files[name] for name in definition.file_names() if name in files})


def detach_file(study: Study, name: str, actor: User | None = None) -> None:
    files = stored_files(study)
    files.pop(name, None)
    update(study, revised(study, **definition_of(study).without_file(name)), actor, files)


def _by_name(data: Upload | None, systems: list[Upload]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for name, content in [*([data] if data else []), *systems]:
        if name in files:
            raise InputError(f"Two of the files are called {name}. Name each file after its system.")
        files[name] = content
    return files


def revised(study: Study, **changes: object) -> StudyDefinition:
    """The study's definition with these settings replaced, validated."""
    return parse_definition(study.document | changes)


@transaction.atomic
def change_state(study: Study, action: str, actor: User | None = None) -> None:
    sources, target = TRANSITIONS[action]
    study.refresh_from_db(from_queryset=Study.objects.select_for_update())
    if study.state == target:
        return
    if study.state not in sources:
        raise InputError(f"Can't {action} a study whose state is {study.state}.")
    if problems := summary_of(study).problems:
        raise InputError("\n".join(["Mend the study's data before you launch it.", *problems]))
    study.state = target
    study.save(update_fields=["state"])
    Event.objects.create(study=study, actor=actor, action=target)
    if target == State.OPEN:
        KINDS[study.kind].after_change(study, reopened=True)
        if not study.simulated:
            live_systems.load_ahead(study)


def clone(study: Study, slug: str, actor: User | None = None, *, simulated: bool = False) -> Study:
    """A draft with the same settings and files, and its own link and codes."""
    definition = revised(study, slug=slug, codes={})
    return create(study.project, definition, stored_files(study), actor, simulated=simulated, keep_if_unfit=True)


@transaction.atomic
def delete(study: Study) -> None:
    """Only where no person's work would go with it."""
    jobs.cancel_all(study)
    study.refresh_from_db(from_queryset=Study.objects.select_for_update())
    if not study.simulated and study.state != State.DRAFT:
        raise InputError("Only drafts and rehearsals can be deleted. Close the study instead.")
    _check_not_named_elsewhere(study)
    people = list(study.enrolments.values_list("participant_id", flat=True))
    Comparison.objects.filter(assignment__task__study=study).delete()
    Assignment.objects.filter(task__study=study).delete()
    study.enrolments.all().delete()
    Participant.objects.filter(pk__in=people, enrolments=None).delete()
    _unplan(study)
    study.delete()


def _try_plan(definition: StudyDefinition, files: Mapping[str, bytes]) -> Plan | DefinitionError:
    try:
        return check(definition, files)
    except DefinitionError as error:
        return error


def _replan(study: Study, definition: StudyDefinition, files: Mapping[str, bytes]) -> None:
    plan = _try_plan(definition, files)
    with transaction.atomic():
        study.refresh_from_db(from_queryset=Study.objects.select_for_update())
        if study.state != State.DRAFT:
            raise InputError("Someone launched this study just now, so nothing was changed.")
        _unplan(study)
        study.files.all().delete()
        _store(study, definition, files, plan)


def _store(study: Study, definition: StudyDefinition, files: Mapping[str, bytes], plan: Plan | DefinitionError) -> None:
    _check_keep_out(study, definition)
    study.slug, study.document = definition.slug, definition.model_dump(mode="json")
    try:
        study.save()
    except IntegrityError as error:
        taken = f"This project already has a study called {definition.slug}. Choose another."
        raise DefinitionError([(("slug",), taken)]) from error
    SourceFile.objects.bulk_create(SourceFile(study=study, name=name, content=data) for name, data in files.items())
    if isinstance(plan, DefinitionError):
        summary = Summary(problems=[message for _, message in plan.problems])
    else:
        plan.store(study)
        transaction.on_commit(sql.learn_sizes, robust=True)
        summary = plan.summary
    study.summary = summary.model_dump(mode="json")
    study.save()


def _unplan(study: Study) -> None:
    datasets = set(study.tasks.values_list("item__dataset_id", flat=True).distinct())
    study.tasks.all().delete()
    study.entrants.all().delete()
    study.dataset = None
    study.save(update_fields=["dataset"])
    Dataset.objects.filter(pk__in=datasets).delete()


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
