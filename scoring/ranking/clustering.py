"""How much wider an interval must be because votes share items and raters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import ndtri, stdtrit

from scoring.ranking.comparisons import Codes, Comparisons, Floats, renumber
from scoring.votes import UNKNOWN

UPPER = 0.975
Z = float(ndtri(UPPER))


class Clusters(NamedTuple):
    """The cluster of each vote, in three ways. A vote with a blank item or rater shares it with no other."""

    item: Codes
    rater: Codes
    both: Codes

    @classmethod
    def of(cls, votes: Comparisons) -> "Clusters":
        blank = (votes.item == UNKNOWN) | (votes.rater == UNKNOWN)
        both = np.where(blank, UNKNOWN, votes.item * (votes.rater.max() + 1) + votes.rater)
        return cls(renumber(votes.item), renumber(votes.rater), renumber(both))


class Spread(NamedTuple):
    """For each estimate: its variance if clusters are independent, and how many clusters that rests on."""

    variance: Floats
    clusters: Floats


def sum_by(rows: Codes, columns: Codes, values: Floats, width: int) -> sparse.csr_array:
    return sparse.csr_array((values, (rows, columns)), shape=(rows.max(initial=0) + 1, width))


def effective_clusters(weights: sparse.csr_array) -> Floats:
    """Kish's count for each column: so many equal clusters (rows) would be as informative as these."""
    squares = weights.power(2).sum(axis=0)
    return weights.sum(axis=0) ** 2 / np.where(squares > 0, squares, 1)


def spread_of_sums(cluster: Codes, estimate: Codes, errors: Floats, weights: Floats, count: int) -> Spread:
    """For `count` estimates, where each vote adds its error to one of them."""
    variance = sum_by(cluster, estimate, errors, count).power(2).sum(axis=0)
    return Spread(variance, effective_clusters(sum_by(cluster, estimate, weights, count)))


def two_way_variance(independent: Floats, spreads: Sequence[Spread]) -> tuple[Floats, Floats]:
    """Variances and their degrees of freedom, from the spreads by item, by rater and by both.

    This is V(item) + V(rater) - V(both) of Cameron, Gelbach and Miller, written as the variance of
    independent votes plus what each kind of sharing adds to it. No part may be negative.
    """
    freedom = [np.maximum(spread.clusters - 1, 1) for spread in spreads]
    # Residuals are measured from the fit, which has used up one cluster.
    item, rater, both = (spread.variance * (1 + 1 / df) for spread, df in zip(spreads, freedom, strict=True))
    both = np.maximum(both, independent)
    parts = [np.maximum(item - both, 0), np.maximum(rater - both, 0), both - independent]
    variance = independent + sum(parts)
    doubt = sum(part**2 / df for part, df in zip(parts, freedom, strict=True))
    return variance, np.divide(variance**2, doubt, out=np.full_like(variance, np.inf), where=doubt > 0)


def margin_of_error(independent: Floats, spreads: Sequence[Spread]) -> Floats:
    """Half the width of a 95% interval."""
    variance, freedom = two_way_variance(independent, spreads)
    return stdtrit(freedom, UPPER) * np.sqrt(variance)
