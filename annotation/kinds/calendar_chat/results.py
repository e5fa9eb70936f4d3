"""Task success of each parser, with its plot, tables and methods."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import median
from typing import Any

from pydantic import BaseModel

from annotation.kinds.calendar_chat.plan import CalendarChatDefinition
from annotation.kinds.calendar_chat.record import rows_of
from annotation.kinds.calendar_chat.unchanged import doubtful, flagged
from annotation.models import Assignment, Study
from annotation.results.export_rows import read_export
from annotation.studies.evidence import COUNTS, Row
from annotation.studies.kind import Progress, Results
from scoring.chats.gaps import INTERVALS, TESTS
from scoring.dataflow.success import GoalChat, SuccessAnalysis, analyse_success, success_tables
from scoring.ranking.rater_results import RaterCheck
from scoring.ranking.results import THESE_RATERS
from scoring.wording import counted, each_of, joined

State = Assignment.State
ANALYSED_COLUMNS = ("conversation", "item", "system", "rater", "right", "achieved", "simulated")


class CalendarChatResults(BaseModel):
    analysis: SuccessAnalysis
    interrupted: dict[str, int]  # by parser: conversations that were left because it failed, and are in no figure
    raters: list[RaterCheck]
    unchanged: int = 0  # goals that count as achieved although the calendar ended as it began


def compute(study: Study, progress: Progress) -> Results:
    from scoring.plots.goals import success_plots  # here, so that web processes never load Matplotlib

    rows = list(rows_of(study))
    analysis = analyse_success(_chats(row for row in rows if row["status"] == COUNTS), simulated=study.simulated)
    progress(0.3)
    left = Counter(row["system"] for row in rows if row["status"] == State.INTERRUPTED and row["turn"] == 0)
    judged = [row for row in rows if row["status"] in (COUNTS, State.EXCLUDED) and row["achieved"] is not None]
    doubts = doubtful(judged)
    results = CalendarChatResults(
        analysis=analysis,
        interrupted=dict(sorted(left.items())),
        raters=[flagged(each, doubts) for each in _raters(judged)],
        unchanged=sum(row["status"] == COUNTS for row in doubts),
    )
    return Results(results.model_dump(mode="json"), success_tables(analysis) | success_plots(analysis))


def reanalyse_turns(export: Path) -> dict[str, Any]:
    rows = read_export(export, ANALYSED_COLUMNS)
    return analyse_success(_chats(rows), simulated=any(row["simulated"] for row in rows)).model_dump(mode="json")


def _chats(rows: Iterable[Row]) -> list[GoalChat]:
    chats: dict[int, GoalChat] = {}
    for row in rows:
        new = GoalChat(row["system"], row["item"], row["rater"], row["achieved"])
        chats.setdefault(row["conversation"], new).marks.append(row["right"])
    return list(chats.values())


def _raters(rows: list[Row]) -> list[RaterCheck]:
    seconds = defaultdict(list)
    for row in rows:
        if row["turn"] == 0:
            seconds[row["rater"]].append(row["seconds"])
    marks = Counter(row["rater"] for row in rows)
    return [
        RaterCheck(rater=rater, votes=marks[rater], tasks=len(times), median_seconds=median(times))
        for rater, times in sorted(seconds.items())
    ]


def describe_methods(definition: CalendarChatDefinition, study: Study, results: CalendarChatResults) -> str:
    analysis, left = results.analysis, sum(results.interrupted.values())
    names = [each.system for each in analysis.systems]
    sentences = [
        "An annotator was given a goal and a calendar, and sent a hidden agent up to "
        f"{counted(definition.max_turns, 'message')} to get it done. A parser turned each message into a dataflow "
        "program, which was executed against that calendar; the agent asked before each change.",
        "The annotator saw the replies and the calendar but not the programs, and then marked each reply as right or "
        "wrong and the goal as achieved or not. Nobody else judged the conversation, so agreement was not measured.",
        f"Each parser was planned for {counted(definition.ratings_per_task, 'conversation')} on "
        f"{each_of(study.summary['items'], 'goal')}.",
        f"The results rest on {counted(analysis.turns, 'turn')} in {counted(analysis.conversations, 'conversation')} "
        f"with {counted(len(names), 'parser')} ({joined(names)}).",
        f"Conversations that ended because a parser gave no reply ({left:,}) were not scored." if left else "",
        f"In {counted(results.unchanged, 'conversation')} the goal was marked as achieved although the calendar was "
        "unchanged, and that mark stands." * bool(results.unchanged),
        "Task success is the share of conversations that achieved their goal.",
        INTERVALS.format(item="goal"),
        TESTS.format(measure="success", item="goal") * (len(names) > 1),
        THESE_RATERS * bool(analysis.for_these_raters),
        f"The method's signature is {analysis.signature}.",
    ]
    return " ".join(filter(None, sentences))
