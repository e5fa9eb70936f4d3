"""The extractive adapter's F1 under each way of reading the history and of declining, with the gold history."""

import argparse
import platform
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from scoring.convqa.protocols import Examiner, dialogues_of
from scoring.convqa.rules import Rules
from scoring.formats.questions import read_questions
from scoring.metrics.quac import references
from scoring.metrics.statistics import paired_test
from scoring.qa import CANNOT_ANSWER
from scoring.systems.extractive import Options
from scoring.systems.spans import SpanReader

LONGEST_PASSAGE = 3100  # characters; the few longer ones would take a third of the time
SETTINGS: list[dict[str, Any]] = [
    {},
    *({"decline_margin": margin} for margin in (0, 2, 6, 100)),
    {"avoid_repeats": False},
    {"resolve_references": False},
    {"resolve_references": False, "history": 1},
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("quac", type=Path)
    parser.add_argument("--last", type=int, default=30, help="how many dialogues, from the file's end")
    parser.add_argument("--model", default="deepset/roberta-base-squad2")
    arguments = parser.parse_args()
    questions = read_questions(arguments.quac)
    chosen = [passage for passage in questions.passages[-arguments.last :] if len(passage.text) < LONGEST_PASSAGE]
    gold = dialogues_of(replace(questions, passages=chosen), arguments.quac.name)
    unanswerable = sum(references(question) == [CANNOT_ANSWER] for _, question in gold.content.questions())
    print(platform.platform(), platform.processor())
    share = unanswerable / len(gold.clusters)
    print(f"{len(chosen)} dialogues, {len(gold.clusters)} questions, {share:.0%} without an answer")
    model = arguments.model
    read: Any = cache(SpanReader(model, Options.read({})).read)
    defaults = None
    for options in SETTINGS:
        reader = SpanReader(model, Options.read(options))
        reader.read = read  # most settings change only the choice of span
        examiner = Examiner(model, reader, Rules(), {})
        answers = {
            step.question.id: step.answer for each in gold.content.passages for step in examiner.steps(each, "gold")
        }
        f1 = examiner.score(gold, "gold", answers).measures["f1"]
        defaults = defaults or f1
        gap = paired_test(f1, defaults, gold.clusters)
        assert gap is not None
        declined = sum(answer == CANNOT_ANSWER for answer in answers.values()) / len(answers)
        print(
            f"F1 {f1.value:.1f} ({f1.low:.1f} to {f1.high:.1f}), against the defaults {gap.difference:+.1f} "
            f"({gap.low:+.1f} to {gap.high:+.1f}), declined {declined:.0%}: {options}",
            flush=True,
        )


if __name__ == "__main__":
    main()
