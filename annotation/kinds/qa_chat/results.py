"""A qa-chat study's figures, plots and tables."""

from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean, median
from typing import Any

from django.db.models import Count
from pydantic import BaseModel

from annotation.kinds.qa_chat.evidence import Row, State, as_chats, counted_chats, counted_judgments, judgment_rows
from annotation.models import Conversation, Study
from annotation.results.export_rows import read_export
from annotation.studies.kind import Progress, Results
from scoring.chats.agreement import agreement_by_rater
from scoring.chats.analysis import ChatAnalysis, analyse_chats
from scoring.chats.tables import chat_tables
from scoring.ranking.rater_results import RaterCheck

# Low agreement is under this share of the typical annotator's, over at least this many shared turns.
POOR_AGREEMENT = 0.6
LEAST_SHARED_TURNS = 20
ANALYSED_COLUMNS = ("conversation", "item", "system", "turn", "question", "answer", "rater", "label", "simulated")


class QaChatResults(BaseModel):
    analysis: ChatAnalysis
    interrupted: dict[str, int]  # by system: conversations that were left because it failed, and are in no figure
    raters: list[RaterCheck]  # excluded raters too, so that the reasons for excluding them stay in view


def measure_systems(study: Study, progress: Progress) -> Results:
    from scoring.plots.chats import chat_plots  # here, so that web processes never load Matplotlib

    analysis = analyse_chats(counted_chats(study), simulated=study.simulated)
    progress(0.3)
    left = Conversation.objects.filter(assignment__task__study=study, assignment__state=State.INTERRUPTED)
    results = QaChatResults(
        analysis=analysis,
        interrupted=dict(left.values_list("system__name").annotate(Count("pk")).order_by("system__name")),
        raters=_check_raters(list(judgment_rows(counted_judgments(study, State.EXCLUDED)))),
    )
    return Results(results.model_dump(mode="json"), chat_tables(analysis) | chat_plots(analysis))


def reanalyse_export(export: Path) -> dict[str, Any]:
    rows = read_export(export, ANALYSED_COLUMNS)
    return analyse_chats(as_chats(rows), simulated=any(row["simulated"] for row in rows)).model_dump(mode="json")


def _check_raters(rows: list[Row]) -> list[RaterCheck]:
    shares = agreement_by_rater(turn for chat in as_chats(rows) for turn in chat.turns)
    typical = median(map(fmean, shares.values())) if shares else 0
    seconds: dict[str, dict[int, float | None]] = defaultdict(dict)
    for row in rows:
        seconds[row["rater"]][row["assignment"]] = row["seconds"]
    checks = []
    for rater, votes in sorted(Counter(row["rater"] for row in rows).items()):
        times, own = [each for each in seconds[rater].values() if each is not None], shares.get(rater, [])
        check = RaterCheck(rater=rater, votes=votes, tasks=len(seconds[rater]))
        check.median_seconds, check.agreement = median(times) if times else None, fmean(own) if own else None
        if len(own) >= LEAST_SHARED_TURNS and fmean(own) < POOR_AGREEMENT * typical:
            check.flags = ["low-agreement"]
            check.reasons = [f"Agrees with other judges {fmean(own):.0%} of the time, where {typical:.0%} is typical."]
        checks.append(check)
    return checks
