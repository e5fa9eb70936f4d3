"""Tables of judged conversations: CSV with every digit, for programs, and LaTeX, for a paper."""

from collections.abc import Sequence

from scoring.chats.agreement import Kappa
from scoring.chats.analysis import AccuracyGap, ChatAnalysis, Share, TurnAccuracy
from scoring.chats.gaps import MISSING, with_interval
from scoring.formats.csv_writer import csv_lines
from scoring.latex import plain_table

SHARES = ("accuracy", "answerable_accuracy", "unanswerable_precision", "unanswerable_recall")
NOTE = "In percent, with 95% intervals clustered by passage and by annotator."


def chat_tables(analysis: ChatAnalysis) -> dict[str, bytes]:
    """Each file's name and content."""
    files = {}
    for name, write in {"systems": _systems, "turns": _turns, "differences": _differences}.items():
        files[f"{name}.csv"], files[f"{name}.tex"] = (text.encode() for text in write(analysis))
    return files


def _systems(analysis: ChatAnalysis) -> tuple[str, str]:
    rows: list[dict[str, object]] = []
    for result in analysis.systems:
        rows += [{"system": result.system, "measure": name, **dict(getattr(result, name) or {})} for name in SHARES]
        rows += [{"system": result.system, "measure": f"kappa_{name}", **dict(each)} for name, each in result.agreement]
    cells = [
        [
            result.system,
            f"{result.turns - result.invalid:,}",
            _with_interval(result.accuracy),
            *(_bare(getattr(result, name)) for name in SHARES[1:]),
            _kappa(result.agreement.labels),
        ]
        for result in analysis.systems
    ]
    header = ["System", "Turns", "Accuracy", "Answerable", "P", "R", "Kappa"]
    notes = [NOTE, "P and R: precision and recall on unanswerable questions. Kappa: Fleiss'."]
    return _csv(analysis, ["system", "measure", *Share.model_fields], rows), _tex(analysis, header, cells, notes)


def _turns(analysis: ChatAnalysis) -> tuple[str, str]:
    turns = [(result.system, each) for result in analysis.systems for each in result.by_turn]
    rows = [{"system": system, **dict(each)} for system, each in turns]
    cells = [[system, str(each.turn + 1), f"{each.turns:,}", _with_interval(each)] for system, each in turns]
    header = ["system", "turn", *(name for name in TurnAccuracy.model_fields if name != "turn")]
    return _csv(analysis, header, rows), _tex(analysis, ["System", "Question", "Turns", "Accuracy"], cells, [NOTE])


def _differences(analysis: ChatAnalysis) -> tuple[str, str]:
    cells = [gap.cells(gap.passages) for gap in analysis.differences]
    header = ["System", "Opponent", "Passages", "Difference", "Holm's p"]
    notes = ["Mean difference in accuracy per passage, in points, with its 95% interval."]
    rows = [dict(gap) for gap in analysis.differences]
    return _csv(analysis, list(AccuracyGap.model_fields), rows), _tex(analysis, header, cells, notes, names=2)


def _csv(analysis: ChatAnalysis, header: list[str], rows: list[dict[str, object]]) -> str:
    cells = ([*map(row.get, header), analysis.simulated, analysis.signature] for row in rows)
    return "".join(csv_lines([*header, "simulated", "signature"], cells))


def _tex(analysis: ChatAnalysis, header: list[str], rows: list[list[str]], notes: Sequence[str], names: int = 1) -> str:
    return plain_table(header, rows, analysis.signature, simulated=analysis.simulated, notes=notes, names=names)


def _bare(share: Share | None) -> str:
    return f"{share.value:.1f}" if share else MISSING


def _with_interval(share: Share | None) -> str:
    return with_interval(share.value, share.low, share.high) if share else MISSING


def _kappa(kappa: Kappa) -> str:
    return MISSING if kappa.value is None else f"{kappa.value:z.2f}"
