"""The report as one HTML file that needs no server, no network and none of the files beside it."""

from base64 import b64encode
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from django.utils import timezone

from annotation.kinds import definition_of, kind_of, summary_of
from annotation.kinds.pairwise.metrics.document import MetricFindings
from annotation.models import Study
from annotation.studies.kind import Results

STYLESHEETS = ("juryroom/base.css", "juryroom/organizer.css", "juryroom/study_metrics.css", "juryroom/report.css")


def place_of(name: str) -> str:
    """Where one of the results' files goes in the zip."""
    return f"{'figures' if name.endswith(('.svg', '.pdf', '.png')) else 'tables'}/{name}"


@dataclass(frozen=True)
class PackedFiles:
    """Tells the templates where the results' files are."""

    files: Mapping[str, bytes]

    def link(self, name: str) -> str:
        return place_of(name)

    def image(self, name: str) -> str:
        return f"data:image/svg+xml;base64,{b64encode(self.files.get(name, b'')).decode()}"


def report_page(
    study: Study, results: Results, metrics: Results, methods: str, command: str, beside: Iterable[str]
) -> str:
    context = {
        "study": study,
        "kind": kind_of(study),
        "definition": definition_of(study),
        "summary": summary_of(study),
        "kind_templates": f"kinds/{study.kind}",
        "standalone": True,
        "results": results.document,
        "result_files": PackedFiles(results.files | metrics.files),
        "findings": MetricFindings.model_validate(metrics.document) if metrics.document else None,
        "methods": methods,
        "made": timezone.now(),
        "command": command,
        "data_files": [name for name in beside if name.startswith("data/")],
        "styles": "\n".join(Path(str(finders.find(name))).read_text(encoding="utf-8") for name in STYLESHEETS),
    }
    return render_to_string("sharing/report.html", context)
