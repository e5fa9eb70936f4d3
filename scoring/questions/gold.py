"""From several people's answers to a question's gold answers. An answer without text is "not in the text"."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import Literal

from scoring.qa import Answer
from scoring.questions.matching import Matching, overlap, same

Accord = Literal["single", "same-span", "no-answer", "boundaries", "different", "answerability"]
ACCORDS: dict[Accord, str] = {
    "same-span": "The same span",
    "no-answer": "Not in the text, for all",
    "boundaries": "Overlapping spans",
    "different": "Spans with no word in common",
    "answerability": "Split on whether it has an answer",
    "single": "One answer so far",
}
DISPUTES: tuple[Accord, ...] = ("answerability", "different")


def accord(answers: Sequence[str], rule: Matching) -> Accord:
    """How far the answers agree, going by the two that agree least."""
    if len(answers) < 2:
        return "single"
    if not all(answers):
        return "answerability" if any(answers) else "no-answer"
    pairs = list(combinations(dict.fromkeys(answers), 2))
    if any(overlap(*pair, rule) == 0 for pair in pairs):
        return "different"
    return "same-span" if all(same(*pair, rule) for pair in pairs) else "boundaries"


def by_majority(answers: Sequence[Answer]) -> tuple[Answer, ...]:
    """Nothing if more than half found no answer. Otherwise each distinct span, the most chosen first."""
    spans = Counter(answer for answer in answers if answer.text)
    return tuple(span for span, _ in spans.most_common()) if 2 * spans.total() >= len(answers) else ()
