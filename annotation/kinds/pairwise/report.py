"""What a pairwise study adds to its report: the methods, and the way to the same numbers again."""

from pathlib import Path
from typing import Any

from django.utils import translation

from annotation.kinds.pairwise.definition import PairwiseDefinition
from annotation.kinds.pairwise.steered import AdaptiveState
from annotation.models import Study
from scoring.ranking.adaptive.terms import CAUTION, ERROR_RATE, EXPLORATION
from scoring.ranking.results import Analysis
from scoring.wording import counted, joined


def reanalyse_votes(definition: PairwiseDefinition, export: Path) -> dict[str, Any]:
    # Imported here, so that web processes never load SciPy.
    from scoring.formats.votes import read_votes
    from scoring.ranking.analysis import analyse

    criteria = [criterion.name for criterion in definition.criteria]
    analysis = analyse(
        read_votes(export), per_item=True, adaptive=bool(definition.goal), seed=definition.seed, criteria_order=criteria
    )
    return analysis.model_dump(mode="json") | {"items": [], "raters": []}


def describe_methods(definition: PairwiseDefinition, study: Study, results: dict[str, Any]) -> str:
    analysis = Analysis.model_validate(results["analysis"])
    sentences = [
        _design(definition, study, analysis),
        _steering(definition, AdaptiveState.model_validate(state)) if (state := results.get("adaptive")) else "",
        _questions(definition),
        _agreement(analysis),
        "Systems were ranked by a Bradley-Terry model, with a tie as half a win for each side. The 95% intervals come "
        f"from {analysis.resamples:,} bootstrap resamples that allow for shared items and raters, and tests between "
        "pairs of systems carry Holm's correction.",
        _per_item(results.get("covered_items")),
        _sensitivity(results["sensitivity"]),
        f"The method's signature is {analysis.signature}.",
    ]
    return " ".join(filter(None, sentences))


def _design(definition: PairwiseDefinition, study: Study, analysis: Analysis) -> str:
    shown = "whole conversations" if study.summary["display"] == "conversations" else "responses to a dialogue"
    names = sorted({system.system for criterion in analysis.criteria for system in criterion.systems})
    against = f" Each system met only {definition.teacher}." if definition.design == "against-teacher" else ""
    return (
        f"Each task showed two {shown} side by side, without the systems' names and with the sides balanced over "
        f"raters. The votes cover {counted(len(names), 'system')} ({joined(names)}) on "
        f"{counted(analysis.counts.items, 'item')}, and each task was planned for "
        f"{'at most ' if definition.goal else ''}{counted(definition.ratings_per_task, 'rater')}.{against}"
    )


def _steering(definition: PairwiseDefinition, state: AdaptiveState) -> str:
    aim = "find the best system" if state.goal == "best" else "order all the systems"
    margin = f", with systems counting as equal within {state.margin:g} log odds" if state.margin else ""
    use = "could stop the study early" if definition.stop_early else "was not allowed to stop the study"
    outcome = (
        f"{state.standing} That was at {counted(state.judgments, 'judgment')}."
        if state.stopped
        else f"The study has not stopped itself. At the last check: {state.standing}"
    )
    return (
        f"Pairs were chosen adaptively (policy version {state.policy_version}), to {aim} on {state.criterion} within a "
        f"budget of {counted(state.budget, 'judgment')}; {EXPLORATION:.0%} of the draws were spread evenly. After each "
        f"refit, the gaps were checked against normal-mixture confidence sequences with an overall error rate of "
        f"{ERROR_RATE:.0%}{margin}. This rule {use}. {outcome} To allow for the steering and stopping, the final "
        f"95% intervals were computed at a nominal {1 - ERROR_RATE / CAUTION:.1%}, and p-values were multiplied by "
        f"{CAUTION:.2f}."
    )


def _per_item(covered: int | None) -> str:
    if covered == 0:
        return "No item had enough votes on every system to be ranked on its own."
    which = "single items" if covered is None else f"the {counted(covered, 'item')} with enough votes on every system"
    return (
        f"Ranks on {which} are posterior means under a Bayesian Bradley-Terry model with standard normal priors and a "
        "term for position bias."
    )


def _questions(definition: PairwiseDefinition) -> str:
    with translation.override(definition.language):
        asked = [f"“{criterion.wording}” ({criterion.name})" for criterion in definition.criteria]
    choice = "could also answer that they couldn't tell" if definition.cant_tell else "had to choose a side"
    reason = {"none": "", "optional": " They could add a reason.", "required": " They had to give a reason."}
    return f"Raters were asked {joined(asked)}, and {choice}.{reason[definition.reason]}"


def _agreement(analysis: Analysis) -> str:
    values = [
        f"{'not computable' if each.agreement.alpha is None else format(each.agreement.alpha, 'z.2f')} "
        f"for {each.criterion}"
        for each in analysis.criteria
    ]
    return f"Agreement between raters (Krippendorff's alpha) was {joined(values)}."


def _sensitivity(checks: list[dict[str, Any]]) -> str:
    if changed := [each["criterion"] for each in checks if each["changed"]]:
        return f"Counting the excluded raters changes the order or a test's verdict for {joined(changed)}."
    return "Counting the excluded raters changes neither the order nor any test's verdict." if checks else ""
