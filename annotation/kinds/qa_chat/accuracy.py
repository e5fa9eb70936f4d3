"""People's verdict on each system, from stored results, to set beside the automatic protocols."""

from dataclasses import dataclass

from annotation.models import Project, Study
from annotation.results import stored
from scoring.chats.analysis import ChatAnalysis, Share


@dataclass(frozen=True)
class HumanAccuracy:
    simulated: bool
    current: bool  # no judgment has come or gone since it was computed
    signature: str
    systems: dict[str, Share]  # by name, without those that have no valid question


def judged_studies(project: Project) -> list[Study]:
    """Those with stored results: real ones first, then the newest."""
    return list(project.studies.filter(kind="qa-chat", report__isnull=False).order_by("simulated", "-pk"))


def human_accuracy(study: Study) -> HumanAccuracy | None:
    report = stored.stored_report(study) if study.kind == "qa-chat" else None
    if report is None:
        return None
    analysis = ChatAnalysis.model_validate(report.document["analysis"])
    shares = {result.system: result.accuracy for result in analysis.systems if result.accuracy}
    return HumanAccuracy(analysis.simulated, stored.is_current(study, report), analysis.signature, shares)
