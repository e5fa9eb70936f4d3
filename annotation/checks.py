"""Changes to a draft's practice, attention and gold tasks, which are part of its definition."""

from collections.abc import Sequence
from typing import Any

from django.http import Http404
from pydantic import BaseModel

from annotation import studies
from annotation.errors import DefinitionError
from annotation.kinds import definition_of, kind_of, summary_of
from annotation.models import Study, User
from annotation.sources import stored_files


def listed(study: Study) -> list[dict[str, Any]]:
    if not kind_of(study).has_checks:
        raise Http404(f"A {study.kind} study has no checks.")
    return study.document["checks"]


def generate(study: Study, seed: int) -> Sequence[BaseModel]:
    """Drafts made by rule from the study's own data. Nothing is stored until they are added."""
    listed(study)
    return kind_of(study).draft_checks(definition_of(study), study, seed)


def add(study: Study, checks: list[dict[str, Any]], actor: User | None = None) -> None:
    definition = studies.revised(study, checks=[*listed(study), *checks])
    if summary_of(study).problems:
        raise DefinitionError([((), "Mend the study's data before you add checks.")])
    studies.check(definition, stored_files(study))  # a draft would otherwise keep a check that doesn't fit
    studies.update(study, definition, actor)


def remove(study: Study, index: int, actor: User | None = None) -> None:
    kept = [check for place, check in enumerate(listed(study)) if place != index]
    studies.update(study, studies.revised(study, checks=kept), actor)
