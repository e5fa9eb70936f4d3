"""How far raters agree on which system won."""

from collections.abc import Sequence

import numpy as np

from scoring.ranking.comparisons import Codes, Comparisons, Floats, renumber
from scoring.ranking.results import Agreement
from scoring.votes import UNKNOWN


def agreement(votes: Comparisons, order: Sequence[str]) -> Agreement:
    """A unit is one pair of systems on one item. `order` lists the systems, best first.

    A vote says that the stronger system won, that the weaker did, or neither. Unlike sides or the alphabet,
    that gives the same alpha however the systems were placed or named.
    """
    known = votes.item != UNKNOWN
    if not known.any():
        return Agreement(alpha=None, units=0, reason="The votes name no items.")
    place = np.array([order.index(name) for name in votes.systems])
    left, right, score = place[votes.left[known]], place[votes.right[known]], votes.score[known]
    pair = np.minimum(left, right) * votes.size + np.maximum(left, right)
    unit = renumber(votes.item[known] * votes.size**2 + pair)
    answer = (2 * np.where(left < right, score, 1 - score)).astype(np.intp)
    return nominal_alpha(unit, renumber(votes.rater[known]), answer)


def nominal_alpha(unit: Codes, rater: Codes, answer: Codes) -> Agreement:
    """Krippendorff's alpha. A rater who answered a unit twice counts once, split between the answers."""
    values = answer.max() + 1
    _, first, coder = np.unique(unit * (rater.max() + 1) + rater, return_index=True, return_inverse=True)
    share = 1 / np.bincount(coder)[coder]

    def totals(rows: Codes) -> Floats:
        sums = np.bincount(rows * values + answer, share, (rows.max() + 1) * values)
        return np.asarray(sums, dtype=np.float64).reshape(-1, values)

    raters = np.bincount(unit[first])
    shared = raters > 1
    units = int(shared.sum())
    if not units:
        return Agreement(alpha=None, units=0, reason="No two raters judged the same pair on the same item.")
    by_unit, raters = totals(unit)[shared], raters[shared]
    overall = by_unit.sum(axis=0)
    if np.count_nonzero(overall) < 2:
        return Agreement(alpha=None, units=units, reason="Every answer that can be compared is the same.")
    with_self = np.bincount(unit[first], (totals(coder) ** 2).sum(axis=1))[shared]
    matches = ((by_unit**2).sum(axis=1) - with_self) / (raters - 1)
    count = raters.sum()
    observed = count - matches.sum()
    expected = (count**2 - overall @ overall) / (count - 1)
    return Agreement(alpha=1 - observed / expected, units=units)
