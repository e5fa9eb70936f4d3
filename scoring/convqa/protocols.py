"""Puts a dialogue's questions to a system, with the history that each protocol prescribes."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from scoring.convqa.coreference import TURNS_READ, Discourse, Referent, Resolver, is_invalid, referents, rewritten
from scoring.errors import InputError
from scoring.metrics.base import Gold, Scores
from scoring.metrics.quac import Quac, references
from scoring.qa import Format, Passage, Question, QuestionSet
from scoring.systems.base import Exchange, Query, System

PROTOCOLS = {
    "gold": "The history holds the reference answers.",
    "pred": "The history holds the system's own answers.",
    "rewrite": "As pred, but an invalid question gets its references resolved from the gold history.",
    "replace": "As pred, but an invalid question becomes a person's rewrite of it, if there is one.",
}
MENDING = ("rewrite", "replace")  # the protocols that look for invalid questions
REMEMBERED = 256  # calls; more than one dialogue makes under all the protocols


@dataclass(frozen=True)
class Step:
    question: Question
    asked: str
    answer: str
    invalid: bool = False
    # Each {"mention", "antecedent"}, after the reference answers and after the system's own.
    gold_referents: list[dict[str, str]] = field(default_factory=list)
    own_referents: list[dict[str, str]] = field(default_factory=list)

    @property
    def changed(self) -> bool:
        return self.asked != self.question.text


class Examiner:
    """Protocols often make the same call. Run them a dialogue at a time, and each such call is made once."""

    def __init__(self, name: str, system: System, resolver: Resolver, rewrites: Mapping[str, str]) -> None:
        revision = getattr(system, "revision", None)
        self.signature = f"system:{name}" + (f"|revision:{revision[:7]}" if revision else "")
        self.resolver = resolver
        self.rewrites = rewrites
        self._answer = lru_cache(REMEMBERED)(system.answer)
        self._referents = lru_cache(REMEMBERED)(lambda discourse: referents(resolver, discourse))

    def steps(self, passage: Passage, protocol: str, done: Sequence[Exchange] = ()) -> Iterator[Step]:
        """Goes on after the turns that are `done`, each as it was asked and answered. Raises SystemFailure."""
        own = list(done)
        about = Query("", passage.text, (), passage.article, passage.section, passage.background)
        for question in passage.questions[len(own) :]:
            # A changed question stays changed in both histories, so that they differ only in their answers.
            gold = [Exchange(turn.question, told(each)) for turn, each in zip(own, passage.questions, strict=False)]
            step = Step(question, question.text, "")
            if protocol in MENDING:
                step = self._mended(step, passage, protocol, gold, own)
            history = tuple(gold if protocol == "gold" else own)
            answer = self._answer(replace(about, question=step.asked, history=history)).text
            own.append(Exchange(step.asked, answer))
            yield replace(step, answer=answer)

    def score(self, gold: Gold[QuestionSet], protocol: str, answers: Mapping[str, str]) -> Scores:
        scores = Quac().score_one(gold, answers)
        parts = [scores.signature, f"protocol:{protocol}", self.signature, f"dialogues:{len(gold.content.passages)}"]
        if protocol in MENDING:
            parts.append(f"resolver:{self.resolver.name}")
        if protocol == "replace":
            parts.append(f"rewrites:{sum(question in self.rewrites for question in gold.clusters)}")
        return scores.model_copy(update={"signature": "|".join(parts)})

    def _mended(self, step: Step, passage: Passage, protocol: str, gold: list[Exchange], own: list[Exchange]) -> Step:
        text = step.question.text
        if gold[-TURNS_READ:] == own[-TURNS_READ:]:
            return step
        meant, read = (self._referents(discourse_of(passage, text, history)) for history in (gold, own))
        if not is_invalid(meant, read):
            return step
        asked = rewritten(text, meant) if protocol == "rewrite" else self.rewrites.get(step.question.id, text)
        return Step(step.question, asked, "", True, _listed(text, meant), _listed(text, read))


def discourse_of(passage: Passage, question: str, history: Sequence[Exchange]) -> Discourse:
    return Discourse(question, tuple(history[-TURNS_READ:]), passage.article, passage.section, passage.background)


def told(question: Question) -> str:
    """The answer that the dialogue went on from."""
    return question.original.text if question.original else references(question)[0]


def _listed(question: str, found: Sequence[Referent]) -> list[dict[str, str]]:
    return [{"mention": question[each.start : each.end], "antecedent": each.antecedent} for each in found]


def dialogues_of(questions: QuestionSet, name: str, limit: int | None = None) -> Gold[QuestionSet]:
    """The first `limit` dialogues, checked for all that could make them impossible to score afterwards."""
    passages = [passage for passage in questions.passages if passage.questions][:limit]
    gold = Quac().gold_of(replace(questions, passages=passages), name)
    if questions.format != Format.QUAC and not all("_q#" in question for question in gold.clusters):
        raise InputError(f"{name} holds no dialogues: its layout is {questions.format}. Give a QuAC file.")
    Quac().score_one(gold, dict.fromkeys(gold.clusters, ""))
    return gold


def rewrite_warnings(questions: Collection[str], rewrites: Mapping[str, str]) -> list[str]:
    """For `replace`, which quietly turns into `pred` where it has no rewrites."""
    if not rewrites:
        return ["No people's rewrites were given, so replace changes no question and scores the same as pred."]
    if missing := sum(question not in rewrites for question in questions):
        return [
            f"{missing:,} of the {len(questions):,} questions have no rewrite in the file given, and replace asks "
            "those unchanged, as pred does. CANARD's test file is the one for QuAC's development set."
        ]
    return []
