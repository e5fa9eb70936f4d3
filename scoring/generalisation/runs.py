"""Chooses a data set's metric and sample, and has a live system answer it."""

import hashlib
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import cast

from scoring.errors import InputError
from scoring.metrics import metric_named
from scoring.metrics.answers import AnswerMetric
from scoring.metrics.base import Gold
from scoring.qa import CANNOT_ANSWER, Format, Passage, Question, QuestionSet
from scoring.systems.base import Exchange, Query, System, SystemFailure

TABLE_METRICS = ("squad", "drop", "mlqa-es", "quales", "token-set", "quac")
FAILURES_IN_A_ROW = 3


def default_metric(layout: str) -> str:
    return {Format.DROP: "drop", Format.QUALES: "quales", Format.QUAC: "quac"}.get(layout, "squad")


def table_metric(name: str) -> AnswerMetric:
    if name not in TABLE_METRICS:
        raise InputError(f"The table has no metric called {name[:40]!r}. Choose from: {', '.join(TABLE_METRICS)}.")
    return cast(AnswerMetric, metric_named(name))


def sample_ids(gold: Gold[QuestionSet], size: int | None) -> set[str]:
    """The same for every system, whatever the file's order. A smaller sample is part of a larger one."""
    return set(sorted(gold.clusters, key=lambda item: hashlib.sha256(item.encode()).digest())[:size])


def sampled(gold: Gold[QuestionSet], size: int | None) -> Gold[QuestionSet]:
    wanted = sample_ids(gold, size)
    passages = [
        replace(passage, questions=kept)
        for passage in gold.content.passages
        if (kept := tuple(question for question in passage.questions if question.id in wanted))
    ]
    clusters = {item: cluster for item, cluster in gold.clusters.items() if item in wanted}
    return Gold(replace(gold.content, passages=passages), clusters)


def as_scored(text: str, metric: str) -> str:
    """A live system declines with CANNOT_ANSWER, and every metric but QuAC's expects a blank."""
    return "" if text == CANNOT_ANSWER and metric != "quac" else text


def answers(system: System, questions: QuestionSet, wanted: Collection[str]) -> Iterator[tuple[str, str]]:
    """Ids and answers, as they come. A failure is never an answer: the rest are tried, and then it is raised."""
    must_answer = all(question.answers for _, question in questions.questions())
    failures: list[SystemFailure] = []
    in_a_row = 0
    for passage, question in questions.questions():
        if question.id not in wanted:
            continue
        history = _gold_history(passage, question) if questions.format == Format.QUAC else ()
        query = Query(
            question.text, passage.text, history, passage.article, passage.section, passage.background, must_answer
        )
        try:
            reply = system.answer(query)
        except SystemFailure as failure:
            failures.append(failure)
            if (in_a_row := in_a_row + 1) == FAILURES_IN_A_ROW:
                break
        else:
            in_a_row = 0
            yield question.id, reply.text
    if failures:
        raise SystemFailure(f"The system failed on {len(failures):,} of the questions. {failures[-1]}")


def _gold_history(passage: Passage, question: Question) -> tuple[Exchange, ...]:
    earlier = passage.questions[: passage.questions.index(question)]
    return tuple(
        Exchange(each.text, told.text if (told := each.original or next(iter(each.spans), None)) else CANNOT_ANSWER)
        for each in earlier
    )
