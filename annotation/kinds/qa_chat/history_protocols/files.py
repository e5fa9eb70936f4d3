"""An evaluation's comparison, and a run's answers, as files."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from annotation.datasets.datasets import file_name
from annotation.kinds.qa_chat.history_protocols.comparison import JUDGES, Comparison
from annotation.models.protocols import Evaluation, ProtocolRun
from annotation.systems.catalogue import has_address, live, public_description
from scoring.convqa.exports import prediction_lines, step_lines
from scoring.convqa.orders import HUMAN
from scoring.convqa.protocols import Step
from scoring.formats.csv_writer import csv_lines
from scoring.latex import plain_table
from scoring.metrics.base import Measure
from scoring.qa import Question

TABLE_FORMATS = ("csv", "tex")
RUN_FILES = ("predictions", "turns")


def table_file(evaluation: Evaluation, comparison: Comparison, file_format: str) -> tuple[str, bytes]:
    """A file's name and content."""
    mark = "simulated" if comparison.simulated and not evaluation.dataset.simulated else ""
    text = "".join(_csv(comparison)) if file_format == "csv" else _tex(comparison, _signature(evaluation, comparison))
    return file_name(evaluation.dataset, "protocols", mark, suffix=f".{file_format}"), text.encode()


def _csv(comparison: Comparison) -> Iterator[str]:
    rows = [
        [
            *(system, judge, "accuracy" if judge == HUMAN else "f1", measure.value, measure.low, measure.high),
            *(comparison.rank(judge, system), "; ".join(comparison.reversed_with(judge, system))),
            comparison.simulated,
        ]
        for system in comparison.systems
        for judge in JUDGES
        if (measure := comparison.measures[judge].get(system))
    ]
    return csv_lines(["system", "judge", "measure", "value", "low", "high", "rank", "reversed_with", "simulated"], rows)


def _signature(evaluation: Evaluation, comparison: Comparison) -> str:
    """The LaTeX is for a paper, so it names no server or folder."""
    signature = " ; ".join(comparison.signatures)
    # The longest first, as one address can begin with another.
    for system in sorted(live(evaluation.dataset.project), key=lambda each: -len(each.spec)):
        if has_address(system.spec):
            signature = signature.replace(system.spec, public_description(system))
    return signature


def _tex(comparison: Comparison, signature: str) -> str:
    rows = []
    for system in comparison.systems:
        cells = [(judge, comparison.measures[judge].get(system)) for judge in JUDGES]
        marks = {judge: "*" if comparison.reversed_with(judge, system) else "" for judge in JUDGES}
        rows.append([system, *(f"{each.value:.1f}{marks[judge]}" if each else "-" for judge, each in cells)])
        rows.append(["", *(_interval(each) for _, each in cells)])
    notes = ["People: accuracy. Protocols: QuAC F1. In percent, with 95% intervals."]
    if any(pair.dissenters for pair in comparison.pairs):
        notes.append("* In a pair that this column orders otherwise than the leftmost column that has both systems.")
    header = ["System", "People", *JUDGES[1:]]
    return plain_table(header, rows, signature, simulated=comparison.simulated, notes=notes)


def _interval(measure: Measure | None) -> str:
    return f"[{measure.low:.1f}, {measure.high:.1f}]" if measure and measure.low is not None else ""


def run_file(run: ProtocolRun, kind: str) -> tuple[str, Iterator[str]]:
    """`kind` is one of RUN_FILES. The command line writes the same files."""
    parts = (run.system.name, run.protocol, kind, "" if run.finished_at else "unfinished")
    return file_name(run.evaluation.dataset, *parts, suffix=".jsonl"), _run_lines(run, kind)


def _run_lines(run: ProtocolRun, kind: str) -> Iterator[str]:
    fields = ("asked", "answer", "invalid", "gold_referents", "own_referents")
    rows = run.turns.order_by("item_id").values_list("item__passage__key", "item__key", "item__question", *fields)
    for dialogue, turns in groupby(rows.iterator(), itemgetter(0)):
        steps = [Step(Question(key, question), *rest) for _, key, question, *rest in turns]
        if kind == "turns":
            yield from step_lines(run.system.name, run.protocol, steps)
        else:
            yield from prediction_lines({step.question.id: dialogue for step in steps}, steps)
