"""How far the judges of a turn agree."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

from pydantic import BaseModel

from scoring.chats.judged import JudgedTurn, is_right


class Kappa(BaseModel):
    value: float | None
    turns: int  # those with at least two judges
    reason: str = ""  # why the value is missing


class ChatAgreement(BaseModel):
    labels: Kappa  # on all four labels
    answerable: Kappa  # these two leave out the judges who found the question invalid
    right: Kappa


def fleiss_kappa(subjects: Iterable[Sequence[Hashable]]) -> Kappa:
    """Fleiss' kappa, from each subject's ratings. Every subject weighs the same, however many rated it."""
    rated = [Counter(ratings) for ratings in subjects if len(ratings) > 1]
    if not rated:
        return Kappa(value=None, turns=0, reason="No turn has two judges yet.")
    shares = defaultdict(list)
    for counts in rated:
        for category, count in counts.items():
            shares[category].append(count / counts.total())
    if len(shares) == 1:
        return Kappa(value=None, turns=len(rated), reason="Every judgment is the same, so kappa is undefined.")
    agreeing = (sum(math.comb(n, 2) for n in counts.values()) / math.comb(counts.total(), 2) for counts in rated)
    observed = math.fsum(agreeing) / len(rated)
    chance = math.fsum((math.fsum(each) / len(rated)) ** 2 for each in shares.values())
    return Kappa(value=(observed - chance) / (1 - chance), turns=len(rated))


def agreement(turns: Sequence[JudgedTurn]) -> ChatAgreement:
    valid = [(turn.answer, [each.label for each in turn.judgments if each.label != "invalid"]) for turn in turns]
    return ChatAgreement(
        labels=fleiss_kappa([each.label for each in turn.judgments] for turn in turns),
        answerable=fleiss_kappa([label == "unanswerable" for label in labels] for _, labels in valid),
        right=fleiss_kappa([is_right(label, answer) for label in labels] for answer, labels in valid),
    )


def agreement_by_rater(turns: Iterable[JudgedTurn]) -> dict[str, list[float]]:
    """For each turn that a rater judged beside others, the share of those who gave the same label."""
    shares = defaultdict(list)
    for turn in turns:
        counts = Counter(judgment.label for judgment in turn.judgments)
        for judgment in turn.judgments if len(turn.judgments) > 1 else ():
            shares[judgment.rater].append((counts[judgment.label] - 1) / (len(turn.judgments) - 1))
    return dict(shares)
