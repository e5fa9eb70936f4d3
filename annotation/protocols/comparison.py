"""People's accuracy beside the protocols' F1 for each system, and the pairs that they order differently."""

from dataclasses import dataclass

from annotation.kinds.qa_chat.accuracy import HumanAccuracy, human_accuracy, judged_studies
from annotation.models import Study
from annotation.models.protocols import Evaluation
from scoring.convqa import orders
from scoring.convqa.protocols import PROTOCOLS
from scoring.metrics.base import Measure

JUDGES = (orders.HUMAN, *PROTOCOLS)


@dataclass(frozen=True)
class Comparison:
    study: Study | None
    human: HumanAccuracy | None
    simulated: bool
    systems: list[str]
    measures: dict[str, dict[str, Measure]]  # by judge, then by system
    pairs: list[orders.Pair]
    signatures: list[str]

    def rank(self, judge: str, system: str) -> int:
        """Equal values share a rank."""
        own = self.measures[judge][system].value
        return 1 + sum(other.value > own + orders.TIE for other in self.measures[judge].values())

    def reversed_with(self, judge: str, system: str) -> list[str]:
        """The systems whose order with this one the judge turns round, against the first judge that has both."""
        pairs = [pair for pair in self.pairs if system in (pair.first, pair.second) and judge in pair.dissenters]
        return [pair.second if system == pair.first else pair.first for pair in pairs]


def study_for(evaluation: Evaluation, study_id: int | None) -> Study | None:
    """The study with that id, or without one the project's latest. None if it has no results."""
    return next((each for each in judged_studies(evaluation.dataset.project) if study_id in (None, each.pk)), None)


def compare(evaluation: Evaluation, study: Study | None) -> Comparison:
    """Systems are matched by name."""
    human = human_accuracy(study) if study else None
    measures: dict[str, dict[str, Measure]] = {judge: {} for judge in JUDGES}
    for name, share in human.systems.items() if human else ():
        measures[orders.HUMAN][name] = Measure(value=share.value, low=share.low, high=share.high)
    runs = list(evaluation.runs.select_related("system").order_by("system__name", "pk"))
    finished = [run for run in runs if run.finished_at]
    for run in finished:
        measures[run.protocol][run.system.name] = Measure(**run.measures["f1"], per_item=run.f1_by_question)
    items = evaluation.dataset.items.order_by("pk")[: evaluation.questions]
    clusters = dict(items.values_list("key", "passage__key")) if finished else {}

    def standing(name: str) -> list[float]:
        return [-each[name].value if name in each else 1 for each in measures.values()]

    names = sorted({*measures[orders.HUMAN], *(run.system.name for run in runs)})
    return Comparison(
        study=study,
        human=human,
        simulated=evaluation.dataset.simulated or bool(human and human.simulated),
        systems=sorted(names, key=standing),
        measures=measures,
        pairs=orders.pairs(measures, clusters),
        signatures=([human.signature] if human else []) + [run.signature for run in finished],
    )
