"""Loads the example competitions. Their `competition.yaml` is not a public format."""

from pathlib import Path
from typing import Any

import yaml
from django.db import transaction

from annotation.competitions import organizing, phases, submissions
from annotation.competitions.definition import PhaseSettings, from_preset, parse
from annotation.models import Project
from annotation.models.competitions import Competition


def load_example_competitions(project: Project, examples_folder: Path) -> list[Competition]:
    """Publish each that isn't there yet, with its baselines queued for scoring. Gives those in the project."""
    slugs = []
    for path in sorted(examples_folder.glob("*/competition.yaml")):
        example = yaml.safe_load(path.read_text(encoding="utf-8"))
        slugs.append(example["definition"]["slug"])
        if not Competition.objects.filter(slug=slugs[-1]).exists():
            _load(project, example, path.parent)
    return list(project.competitions.filter(slug__in=slugs).order_by("pk"))


@transaction.atomic
def _load(project: Project, example: dict[str, Any], folder: Path) -> None:
    competition = organizing.create(project, from_preset(example["preset"], example["definition"]))
    gold = example["data"], (folder / example["data"]).read_bytes()
    phase = phases.add(competition, parse(PhaseSettings, example["phase"]), gold)
    for name, file_name in example["baselines"].items():
        submissions.add_baseline(phase, (file_name, (folder / file_name).read_bytes()), name)
    organizing.publish(competition, True)
