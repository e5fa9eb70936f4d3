"""A pairwise study's rankings, plots and tables."""

from pydantic import BaseModel

from annotation.kinds.pairwise.definition import PairwiseDefinition
from annotation.kinds.pairwise.steered import AdaptiveState, state_of
from annotation.kinds.pairwise.votes import as_votes, counted_comparisons
from annotation.models import Assignment, Study
from annotation.studies.kind import Progress, Results
from scoring.ranking.rater_results import RaterCheck
from scoring.ranking.results import Analysis, CriterionResult

PLOTS = ("boxplot", "intervals", "heatmap")
PLOT_FORMATS = ("svg", "pdf", "png")
TABLES = ("abilities", "wins", "items")
TABLE_FORMATS = ("csv", "tex")


class Sensitivity(BaseModel):
    """One criterion's conclusion as it stands, beside what it would be had nobody been excluded."""

    criterion: str
    order: list[str]
    order_with_excluded: list[str]
    differences_lost: list[tuple[str, str]]  # clear now, but not with the excluded raters
    differences_gained: list[tuple[str, str]]
    changed: bool


class PairwiseResults(BaseModel):
    analysis: Analysis  # without the per-item fits, which are in the files
    sensitivity: list[Sensitivity]  # empty if no vote is excluded
    raters: list[RaterCheck]  # excluded raters too, so that the reasons for excluding them stay in view
    adaptive: AdaptiveState | None = None
    covered_items: int | None = None  # those in the boxplot, which rank all the systems on their own


def rank_systems(definition: PairwiseDefinition, study: Study, progress: Progress) -> Results:
    # Imported here, so that web processes never load SciPy or Matplotlib.
    from scoring.plots import render_plot
    from scoring.ranking.analysis import analyse
    from scoring.tables import render_table

    criteria = [criterion.name for criterion in definition.criteria]
    analysis = everyone = analyse(
        as_votes(counted_comparisons(study)),
        per_item=True,
        adaptive=bool(definition.goal),
        seed=definition.seed,
        criteria_order=criteria,
        expected_systems=list(study.entrants.values_list("run__system__name", flat=True)),
        progress=lambda share: progress(share / 2),
    )
    sensitivity = []
    if study.enrolments.filter(excluded=True, withdrawn=False).exists():
        votes = as_votes(counted_comparisons(study, Assignment.State.EXCLUDED))
        everyone = analyse(votes, adaptive=bool(definition.goal), seed=definition.seed, criteria_order=criteria)
        sensitivity = [compare(*both) for both in zip(analysis.criteria, everyone.criteria, strict=True)]
    tables = [(name, form) for name in TABLES if name != "items" or analysis.items for form in TABLE_FORMATS]
    files = {f"{name}.{form}": render_table(analysis, name, form).encode() for name, form in tables}
    plots = [(name, form) for name in PLOTS if name != "boxplot" or analysis.items for form in PLOT_FORMATS]
    for drawn, (name, form) in enumerate(plots, 1):
        files[f"{name}.{form}"] = render_plot(analysis, name, form)
        progress((1 + drawn / len(plots)) / 2)
    results = PairwiseResults(
        analysis=analysis.model_copy(update={"items": [], "raters": []}),
        sensitivity=sensitivity,
        raters=everyone.raters,
        adaptive=state_of(study),
        covered_items=len({row.item for row in analysis.items if row.complete}),
    )
    return Results(results.model_dump(mode="json"), files)


def compare(counted: CriterionResult, everyone: CriterionResult) -> Sensitivity:
    order, other_order = ([system.system for system in result.systems] for result in (counted, everyone))
    clear, other_clear = _clear_differences(counted), _clear_differences(everyone)
    return Sensitivity(
        criterion=counted.criterion,
        order=order,
        order_with_excluded=other_order,
        differences_lost=sorted(clear - other_clear),
        differences_gained=sorted(other_clear - clear),
        changed=order != other_order or clear != other_clear,
    )


def _clear_differences(result: CriterionResult) -> set[tuple[str, str]]:
    """Winner and loser of each pair whose corrected test is significant at 5%."""
    return {(cell.system, cell.opponent) for cell in result.wins if cell.p_holm < 0.05 and cell.rate > 0.5}
