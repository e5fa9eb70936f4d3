"""The findings as CSV, with every digit, and as LaTeX."""

from collections.abc import Iterable, Sequence

from annotation.kinds.pairwise.metrics.document import MeasureMean, MetricFindings, SystemDifference
from annotation.kinds.pairwise.metrics.summaries import Measured
from scoring.formats.csv_writer import csv_lines
from scoring.latex import Layout, Section, tex_name, tex_table
from scoring.ranking.metric_results import MetricAgreement, RankCorrelation, RankedAbility, VoteShare

Row = dict[str, object]


def render_tables(findings: MetricFindings, metrics: Sequence[Measured]) -> dict[str, str]:
    """By file name."""
    signatures = " ".join(metric.signature for metric in findings.metrics if metric.signature)
    tests = [
        {"measure": metric.measures[0].measure, **test.model_dump(), "signature": metric.signature}
        for metric in findings.metrics
        for test in metric.differences
    ]
    files = {
        "metric-scores.csv": _csv(
            ["measure", "system", *MeasureMean.model_fields, "missing", "signature", "items"], _score_rows(findings)
        ),
        "metric-scores.tex": tex_table(_scores_layout(findings), signatures),
        "metric-tests.csv": _csv(["measure", *SystemDifference.model_fields, "signature"], tests),
        "metric-items.csv": _csv(["measure", "system", "item", "value"], _item_rows(metrics)),
    }
    if agreement := findings.agreement:
        banner = "SIMULATED VOTES" if findings.simulated else ""
        for name, rows, layout, signature in (
            ("metric-agreement", _agreement_rows, _agreement_layout, f"{agreement.signature} {signatures}"),
            ("length-control", _length_rows, _length_layout, agreement.signature),
        ):
            marked = [row | {"simulated": findings.simulated, "signature": signature} for row in rows(agreement)]
            files[f"{name}.csv"] = _csv(list(marked[0]), marked)
            files[f"{name}.tex"] = tex_table(layout(agreement), signature, banner)
    return files


def _csv(header: list[str], rows: Iterable[Row]) -> str:
    return "".join(csv_lines(header, ([row.get(column) for column in header] for row in rows)))


def _columns(prefix: str, shape: type[VoteShare | RankCorrelation | RankedAbility], result: object) -> Row:
    return {f"{prefix}_{name}".removesuffix("_value"): getattr(result, name, None) for name in shape.model_fields}


def _score_rows(findings: MetricFindings) -> Iterable[Row]:
    for metric in findings.metrics:
        for place, name in enumerate(metric.measures):
            for system in metric.systems:
                outcome = system.means[place].model_dump() if system.means else {"missing": system.missing}
                row = {"measure": name.measure, "system": system.system, "items": system.items}
                yield row | outcome | {"signature": metric.signature}


def _item_rows(metrics: Sequence[Measured]) -> Iterable[Row]:
    return (
        {"measure": f"{metric.metric}.{key}", "system": system, "item": item, "value": value}
        for metric in metrics
        for key in metric.labels
        for system, values in metric.per_item(key).items()
        for item, value in sorted(values.items())
    )


def _agreement_rows(agreement: MetricAgreement) -> Iterable[Row]:
    return (
        {"criterion": criterion.criterion, "without": "; ".join(scope.without), "measure": row.measure}
        | _columns("agreement", VoteShare, row.with_votes)
        | _columns("raters", VoteShare, row.raters)
        | _columns("spearman", RankCorrelation, row.correlation)
        for criterion in agreement.criteria
        for scope in criterion.scopes
        for row in scope.measures
    )


def _length_rows(agreement: MetricAgreement) -> Iterable[Row]:
    return (
        {"criterion": criterion.criterion, "group": group.group, "system": row.system, "mean_length": row.mean_length}
        | _columns("plain", RankedAbility, row.plain)
        | _columns("controlled", RankedAbility, row.controlled)
        | {"effect": group.effect, "effect_low": group.low, "effect_high": group.high, "reason": group.reason}
        for criterion in agreement.criteria
        for group in criterion.length_control
        for row in group.systems
    )


def _estimate(value: float | None, low: float | None, high: float | None, decimals: int = 2) -> str:
    if value is None:
        return "missing"
    return f"${value:z.{decimals}f}$" + ("" if low is None else f" $[{low:z.{decimals}f}, {high:z.{decimals}f}]$")


def _scores_layout(findings: MetricFindings) -> Layout:
    sections = []
    for metric in findings.metrics:
        rows = []
        for system in metric.systems:
            cell = _estimate(**system.means[0].model_dump(), decimals=metric.decimals) if system.means else "not scored"
            of_all = f" of {metric.items:,}" if system.items != metric.items else ""
            rows.append([tex_name(system.system), cell, f"{system.items:,}{of_all}" if system.items else ""])
        sections.append(Section(metric.measures[0].label, rows))
    return Layout("lrr", ["System", r"Mean [95\% interval]", "Items"], sections, [])


def _agreement_layout(agreement: MetricAgreement) -> Layout:
    sections = [
        Section(
            f"{criterion.criterion}: {scope.heading}" if len(criterion.scopes) > 1 else criterion.criterion,
            [
                [
                    tex_name(row.label, 16),
                    _estimate(row.with_votes.value, row.with_votes.low, row.with_votes.high),
                    _estimate(row.raters.value, None, None),
                    _estimate(row.correlation.value, row.correlation.low, row.correlation.high),
                ]
                for row in scope.measures
            ],
        )
        for criterion in agreement.criteria
        for scope in criterion.scopes
    ]
    header = ["Metric", "Agrees with votes", "Raters", r"Spearman's $\rho$"]
    return Layout("lrrr", header, sections, [r"With 95\% intervals. Votes that chose no side are left out."])


def _length_layout(agreement: MetricAgreement) -> Layout:
    def cells(standing: RankedAbility | None) -> list[str]:
        if standing is None:
            return ["missing", ""]
        return [_estimate(standing.ability, standing.low, standing.high), standing.rank_range.replace("–", "--")]

    sections = [
        Section(
            criterion.criterion + (f", group {group.group}" if len(criterion.length_control) > 1 else ""),
            [[tex_name(row.system, 12), *cells(row.plain), *cells(row.controlled)] for row in group.systems],
        )
        for criterion in agreement.criteria
        for group in criterion.length_control
    ]
    header = ["System", "Plain", "Rank", "At equal length", "Rank"]
    return Layout(r"@{\enspace}".join("lrcrc"), header, sections, [r"Abilities in log odds, with 95\% intervals."])
