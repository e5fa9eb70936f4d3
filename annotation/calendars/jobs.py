"""Scores a parser one dialogue at a time, so that a run that stops loses no more than one."""

from itertools import groupby

from annotation.jobs.queue import Running
from annotation.models.calendars import ParserRun, ScoredTurn
from annotation.systems import catalogue
from scoring.dataflow.dialogues import Dialogue
from scoring.dataflow.evaluation import DialogueResult, Programs, TurnResult, evaluate, operation_of
from scoring.dataflow.report import summarise


def evaluate_parser(running: Running) -> None:
    row = ParserRun.objects.filter(pk=running.job.arguments["run"], report__isnull=True)
    if (run := row.select_related("system").first()) is None:
        return
    programs: Programs = catalogue.load(run.system) if run.system else run.programs
    for position in range(run.done, run.size):
        result = evaluate(Dialogue.model_validate(run.dialogues[position]), programs)
        running.progress((position + 1) / run.size)
        with running.checkpoint():
            ScoredTurn.objects.bulk_create(_scored(run, position, turn) for turn in result.turns)
            row.update(done=position + 1)
    report = summarise(_results(run), dfee_categories=run.dfee_categories)
    with running.finishing():
        row.update(report=report.model_dump(mode="json"))


def _scored(run: ParserRun, position: int, turn: TurnResult) -> ScoredTurn:
    return ScoredTurn(
        run=run,
        position=position,
        number=turn.number,
        operation=operation_of(turn.reference.program, dfee_rule=True) if run.dfee_categories else turn.operation,
        temporal=turn.temporal,
        correct=turn.correct,
        result=turn.model_dump(mode="json"),
    )


def _results(run: ParserRun) -> list[DialogueResult]:
    turns = map(TurnResult.model_validate, run.turns.values_list("result", flat=True).iterator())
    scored = {name: tuple(own) for name, own in groupby(turns, lambda turn: turn.dialogue)}
    return [DialogueResult(id=each["id"], turns=scored.get(each["id"], ())) for each in run.dialogues]
