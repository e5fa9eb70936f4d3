"""Takes one system through an evaluation's dialogues, storing its answers as it goes."""

from collections import defaultdict
from collections.abc import Mapping

from django.conf import settings
from django.utils import timezone

from annotation.datasets import question_sets
from annotation.jobs.queue import Running
from annotation.models.protocols import Evaluation, ProtocolRun, ProtocolTurn
from annotation.systems import catalogue
from scoring.convqa import resolvers
from scoring.convqa.coreference import Resolver
from scoring.convqa.protocols import MENDING, Examiner, Step, dialogues_of
from scoring.convqa.rules import Rules
from scoring.metrics.base import Gold
from scoring.qa import QuestionSet
from scoring.systems import describe
from scoring.systems.base import Exchange


def run_protocol(running: Running) -> None:
    own = ProtocolRun.objects.filter(pk__in=running.job.arguments["runs"], finished_at=None).order_by("pk")
    if not (runs := list(own.select_related("system"))):
        return
    evaluation, system = runs[0].evaluation, runs[0].system
    gold = dialogues_of(question_sets.load(evaluation.dataset), evaluation.dataset.name, evaluation.dialogues)
    resolver = _resolver(evaluation) if any(run.protocol in MENDING for run in runs) else Rules()
    examiner = Examiner(describe(system.spec, system.options), catalogue.load(system), resolver, evaluation.rewrites)
    _answer(running, runs, gold, examiner)
    for run in runs:
        scores = examiner.score(gold, run.protocol, dict(run.turns.values_list("item__key", "answer")))
        run.signature, run.finished_at = scores.signature, timezone.now()
        run.measures = {key: measure.model_dump(exclude={"per_item"}) for key, measure in scores.measures.items()}
        run.f1_by_question = scores.measures["f1"].per_item
    with running.finishing():
        ProtocolRun.objects.bulk_update(runs, ["signature", "finished_at", "measures", "f1_by_question"])


def _resolver(evaluation: Evaluation) -> Resolver:
    if chat := evaluation.resolver_system:
        return resolvers.chat_resolver(catalogue.load(chat), describe(chat.spec, chat.options))
    return resolvers.load_resolver(evaluation.resolver, settings.MODEL_ACCESS)


def _answer(running: Running, runs: list[ProtocolRun], gold: Gold[QuestionSet], examiner: Examiner) -> None:
    items = dict(runs[0].evaluation.dataset.items.values_list("key", "pk"))
    done = defaultdict(list)
    stored = ProtocolTurn.objects.filter(run__in=runs).order_by("item_id")
    for run_id, key, asked, answer in stored.values_list("run_id", "item__key", "asked", "answer"):
        done[run_id, gold.clusters[key]].append(Exchange(asked, answer))
    for number, passage in enumerate(gold.content.passages, 1):
        turns: list[ProtocolTurn] = []
        try:
            for run in runs:
                for step in examiner.steps(passage, run.protocol, done[run.pk, passage.id]):
                    turns.append(_turn(run, step, items))
            running.progress(number / len(gold.content.passages))
        finally:  # answers that came before a failure may have cost money
            if turns:
                with running.checkpoint():
                    ProtocolTurn.objects.bulk_create(turns)


def _turn(run: ProtocolRun, step: Step, items: Mapping[str, int]) -> ProtocolTurn:
    kept = ("asked", "answer", "invalid", "changed", "gold_referents", "own_referents")
    return ProtocolTurn(run=run, item_id=items[step.question.id], **{name: getattr(step, name) for name in kept})
