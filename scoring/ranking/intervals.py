"""Intervals and rank ranges from resamples that reweight whole items and whole raters.

A resample gives every item, every rater and every vote a random weight, and moves the abilities by one
Newton step (a score bootstrap). That counts the noise of single votes three times, so each spread is then
scaled to the two-way variance, with its allowance for few clusters.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from scoring.ranking import bradley_terry as bt
from scoring.ranking.clustering import (
    Clusters,
    Spread,
    Z,
    effective_clusters,
    margin_of_error,
    sum_by,
)
from scoring.ranking.comparisons import Codes, Comparisons, Floats

# Beyond this number, clusters share weights. Pools of independent clusters are themselves independent.
MOST_WEIGHTS = 2000
RESAMPLES_AT_ONCE = 1000


class Uncertainty(NamedTuple):
    margin: Floats  # half the width of the 95% interval
    rank_best: Codes
    rank_worst: Codes


def uncertainty(
    votes: Comparisons, clusters: Clusters, abilities: Floats, resamples: int, seed: int
) -> Uncertainty:
    """For connected systems and their fitted abilities."""
    prior = bt.prior_wins(votes.wins)
    chances = bt.win_chances(abilities)
    step = bt.centred_inverse(bt.information(votes.wins + prior, abilities))
    residuals = votes.score - chances[votes.left, votes.right]

    # The imaginary wins have residuals too, which keeps the width above zero when all votes agree.
    squares = votes.tally(residuals**2) + prior * chances.T**2
    squares = squares + squares.T
    independent = step @ bt.laplacian(squares) @ step
    scores = [_by_system(votes, cluster, residuals, -residuals) for cluster in clusters]
    ones = np.ones(len(votes))
    counts = [effective_clusters(_by_system(votes, cluster, ones, ones)) for cluster in clusters]
    covariances = [step @ (score.T @ score).toarray() @ step for score in scores]

    first, second = np.nonzero(np.triu(squares))
    noise = bt.pair_design(first, second, votes.size) * np.sqrt(squares[first, second])[:, None]
    moves = np.vstack([_pooled(score) for score in (scores[0], scores[1], noise)]) @ step
    draws = _resample(moves, resamples, seed)
    overcounted = moves.T @ moves

    own = [Spread(np.diag(v), count) for v, count in zip(covariances, counts, strict=True)]
    correction = margin_of_error(np.diag(independent), own) / np.sqrt(np.diag(overcounted))
    margin = correction * np.sqrt(np.mean(draws**2, axis=0))

    gaps = [
        Spread(bt.variance_of_differences(v), np.minimum.outer(count, count))
        for v, count in zip(covariances, counts, strict=True)
    ]
    gap_margin = margin_of_error(bt.variance_of_differences(independent), gaps)
    clear = gap_margin * _allowance_for_many_gaps(draws, overcounted)[:, None]
    lead = abilities[:, None] - abilities
    return Uncertainty(margin, 1 + (lead < -clear).sum(axis=1), votes.size - (lead > clear).sum(axis=1))


def _by_system(votes: Comparisons, cluster: Codes, left: Floats, right: Floats) -> sparse.csr_array:
    """Sums by cluster (row) and system, where a vote gives a value to each of its two systems."""
    return sum_by(cluster, votes.left, left, votes.size) + sum_by(cluster, votes.right, right, votes.size)


def _pooled(scores: sparse.sparray) -> Floats:
    cells = scores.tocoo()
    return sum_by(cells.row % MOST_WEIGHTS, cells.col, cells.data, scores.shape[1]).toarray()


def _resample(moves: Floats, resamples: int, seed: int) -> Floats:
    """The change of the abilities in each resample, given how far each cluster (row) moves them."""
    random = np.random.default_rng(seed)
    batches = [min(RESAMPLES_AT_ONCE, resamples - done) for done in range(0, resamples, RESAMPLES_AT_ONCE)]
    return np.vstack([random.standard_normal((batch, len(moves))) @ moves for batch in batches])


def _allowance_for_many_gaps(draws: Floats, covariance: Floats) -> Floats:
    """For each system, by what factor margins must grow to hold for all of its gaps at once."""
    deviations = np.sqrt(bt.variance_of_differences(covariance))
    np.fill_diagonal(deviations, np.inf)
    largest = [np.abs((draws - draws[:, [own]]) / row).max(axis=1) for own, row in enumerate(deviations)]
    return np.maximum(np.quantile(largest, 0.95, axis=1) / Z, 1)
