"""How close each resolver's rewrites come to people's in CANARD, beside leaving the questions unchanged."""

import argparse
import platform
import time
from collections import Counter
from pathlib import Path

from scoring.convqa.coreference import Resolver, referents, rewritten
from scoring.convqa.protocols import discourse_of, told
from scoring.convqa.resolvers import chat_resolver
from scoring.convqa.rules import Rules
from scoring.formats.questions import read_questions
from scoring.formats.rewrites import read_rewrites
from scoring.metrics.base import Measure
from scoring.metrics.overlap import words
from scoring.metrics.quac import model_f1
from scoring.metrics.statistics import PERCENT, mean_measure, paired_test
from scoring.qa import QuestionSet
from scoring.systems import load_system
from scoring.systems.base import Exchange


def rewrite_all(dialogues: QuestionSet, resolver: Resolver) -> dict[str, str]:
    """Every question, after the reference answers, as CANARD's writers saw it."""
    found = {}
    for passage in dialogues.passages:
        history: list[Exchange] = []
        for question in passage.questions:
            discourse = discourse_of(passage, question.text, history)
            found[question.id] = rewritten(question.text, referents(resolver, discourse))
            history.append(Exchange(question.text, told(question)))
    return found


def added(question: str, rewrite: str) -> Counter[str]:
    return Counter(words(rewrite)) - Counter(words(question))


def interval(measure: Measure) -> str:
    return f"{measure.value:.1f} ({measure.low:.1f} to {measure.high:.1f})"


def report(name: str, texts: dict[str, str], people: dict[str, str], dialogues: QuestionSet) -> None:
    asked = {question.id: question.text for _, question in dialogues.questions() if question.id in people}
    clusters = {question.id: passage.id for passage, question in dialogues.questions()}
    f1, before = (
        mean_measure({key: 100 * model_f1(each[key], [people[key]]) for key in asked}, clusters, PERCENT)
        for each in (texts, asked)
    )
    exact = mean_measure({key: 100.0 * (words(texts[key]) == words(people[key])) for key in asked}, clusters, PERCENT)
    print(f"{name}\n  word F1 {interval(f1)}, exact {interval(exact)}, of {len(asked)} questions")
    if changed := sum(texts[key] != asked[key] for key in asked):
        gain = paired_test(f1, before, clusters)
        assert gain is not None
        gains = [f1.per_item[key] - before.per_item[key] for key in asked]
        ours, theirs = ([added(asked[key], each[key]) for key in asked] for each in (texts, people))
        shared = sum((one & other).total() for one, other in zip(ours, theirs, strict=True))
        print(f"  gain {gain.difference:+.1f} ({gain.low:+.1f} to {gain.high:+.1f})")
        closer, further = sum(each > 0 for each in gains), sum(each < 0 for each in gains)
        print(f"  changed {changed}: {closer} closer to people's, {further} further")
        print(
            f"  added words: precision {100 * shared / sum(each.total() for each in ours):.1f}, "
            f"recall {100 * shared / sum(each.total() for each in theirs):.1f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("quac", type=Path, help="QuAC dialogues")
    parser.add_argument("canard", type=Path, help="CANARD's rewrites of their questions")
    parser.add_argument("--chat", metavar="SPEC", action="append", default=[], help="also a resolver on this model")
    arguments = parser.parse_args()
    dialogues, people = read_questions(arguments.quac), read_rewrites(arguments.canard)
    print(platform.platform(), platform.processor())
    report("unchanged", {question.id: question.text for _, question in dialogues.questions()}, people, dialogues)
    for resolver in [Rules(), *(chat_resolver(load_system(spec, {"max_tokens": 24}), spec) for spec in arguments.chat)]:
        began = time.process_time()
        report(resolver.name, rewrite_all(dialogues, resolver), people, dialogues)
        print(f"  {time.process_time() - began:.1f} s of CPU", flush=True)


if __name__ == "__main__":
    main()
