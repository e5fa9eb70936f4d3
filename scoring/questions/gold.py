"""From several people's answers to a question's gold answers. An answer without text is "not in the text"."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Literal

from scoring.qa import Answer
from scoring.questions.matching import Matching, overlap, same, tokens

Accord = Literal["single", "same-span", "no-answer", "boundaries", "places", "different", "answerability"]
ACCORDS: dict[Accord, str] = {
    "same-span": "The same span",
    "no-answer": "Not in the text, for all",
    "boundaries": "Overlapping spans",
    "places": "Shared words, at different places",
    "different": "Spans with no word in common",
    "answerability": "Split on whether it has an answer",
    "single": "One answer so far",
}
DISPUTES: tuple[Accord, ...] = ("answerability", "different", "places")


def accord(answers: Sequence[Answer], rule: Matching) -> Accord:
    """How far the answers agree, going by the two that agree least."""
    texts = [answer.text for answer in answers]
    if len(texts) < 2:
        return "single"
    if not all(texts):
        return "answerability" if any(texts) else "no-answer"
    pairs = list(combinations(dict.fromkeys(answers), 2))
    if any(overlap(one.text, other.text, rule) == 0 for one, other in pairs):
        return "different"
    if any(_apart(*pair) for pair in pairs):
        return "places"
    return "same-span" if all(same(one.text, other.text, rule) for one, other in pairs) else "boundaries"


def by_majority(answers: Sequence[Answer], rule: Matching) -> tuple[Answer, ...] | None:
    """Nothing if more than half found no answer. Otherwise the spans of the most given answer, the most chosen first.

    None if different answers tie, or half found none, since someone is wrong.
    Places that tie are all kept, as their words agree.
    """
    votes = Counter(answer for answer in answers if answer.text)
    if 2 * votes.total() < len(answers):
        return ()
    if 2 * votes.total() == len(answers):
        return None
    leading, *rivals = _largest_camps(votes, lambda one, other: _one_answer(one, other, rule))
    if rivals:
        return None
    places = _largest_camps(Counter({span: votes[span] for span in leading}), lambda one, other: not _apart(one, other))
    return tuple(span for span, _ in votes.most_common() if any(span in place for place in places))


def _largest_camps(votes: Counter[Answer], agree: Callable[[Answer, Answer], bool]) -> list[frozenset[Answer]]:
    """In a camp every span agrees with every other, so one long span can't join two answers that clash."""
    camps = set()
    for first in votes:
        camp = [first]
        for span, _ in votes.most_common():
            if all(agree(span, member) for member in camp):
                camp.append(span)
        camps.add(frozenset(camp))
    sizes = {camp: sum(votes[span] for span in camp) for camp in camps}
    return [camp for camp in camps if sizes[camp] == max(sizes.values())]


def _one_answer(one: Answer, other: Answer, rule: Matching) -> bool:
    """They overlap in the passage, or the words of one are all among the other's."""
    if one.start is None or other.start is None:
        return overlap(one.text, other.text, rule) > 0
    shorter, longer = sorted((Counter(tokens(each.text, rule)) for each in (one, other)), key=Counter.total)
    return not _apart(one, other) or (bool(shorter) and shorter <= longer)


def _apart(one: Answer, other: Answer) -> bool:
    """A data file's answer may have no place, and is then apart from nothing."""
    if one.start is None or other.start is None:
        return False
    return one.start + len(one.text) <= other.start or other.start + len(other.text) <= one.start
