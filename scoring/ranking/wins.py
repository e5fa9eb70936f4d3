"""The win matrix, with a test for each pair of systems."""

from collections.abc import Sequence

import numpy as np
from scipy.special import betainc, ndtri, stdtr

from scoring.metrics.statistics import holm
from scoring.ranking.clustering import Clusters, spread_of_sums, two_way_variance
from scoring.ranking.comparisons import Comparisons, Floats
from scoring.ranking.results import WinCell


def win_cells(votes: Comparisons, clusters: Clusters, order: Sequence[str], caution: float = 1) -> list[WinCell]:
    """Every pair that met, from each side, in the given order of systems. `caution` multiplies the p-values."""
    wins = votes.tally(votes.score == 1) + votes.tally(votes.score == 0).T
    met = votes.wins + votes.wins.T
    ties = met - wins - wins.T
    effects, freedom = _design_effects(votes, clusters, wins)
    p = np.minimum(caution * clustered_sign_test(wins, wins.T, effects, freedom), 1)
    pairs = np.nonzero(np.triu(met))
    adjusted = np.zeros_like(p)
    adjusted[pairs] = adjusted.T[pairs] = holm(p[pairs])
    codes = [votes.systems.index(name) for name in order]
    return [
        WinCell(
            system=votes.systems[a],
            opponent=votes.systems[b],
            wins=int(wins[a, b]),
            losses=int(wins[b, a]),
            ties=int(ties[a, b]),
            rate=votes.wins[a, b] / met[a, b],
            p=p[a, b],
            p_holm=adjusted[a, b],
            design_effect=effects[a, b],
        )
        for a in codes
        for b in codes
        if met[a, b]
    ]


def clustered_sign_test(wins: Floats, losses: Floats, effects: Floats, freedom: Floats) -> Floats:
    """The sign test on votes of which so many (`effects`) are worth one independent vote."""
    p = sign_test(wins / effects, losses / effects)
    # An effect that was estimated from few clusters makes the tails heavier.
    return np.where(effects > 1, 2 * stdtr(freedom, ndtri(np.maximum(p, 1e-300) / 2)), p)


def sign_test(wins: Floats, losses: Floats) -> Floats:
    """The exact two-sided binomial test against a half, extended to counts that aren't whole."""
    more, fewer = np.maximum(wins, losses), np.minimum(wins, losses)
    return np.where(more > 0, np.minimum(2 * betainc(more, fewer + 1, 0.5), 1), 1)


def _design_effects(votes: Comparisons, clusters: Clusters, wins: Floats) -> tuple[Floats, Floats]:
    """How many of a pair's decided votes are worth one independent vote, and the degrees of freedom."""
    decided = votes.score != 0.5
    left, right, score = votes.left[decided], votes.right[decided], votes.score[decided]
    pair = np.minimum(left, right) * votes.size + np.maximum(left, right)
    count = (wins + wins.T).ravel()
    rate = wins.ravel() / np.maximum(count, 1)
    residuals = np.where(left < right, score, 1 - score) - rate[pair]
    independent = np.bincount(pair, residuals**2, len(count)) * count / np.maximum(count - 1, 1)
    spreads = [spread_of_sums(cluster[decided], pair, residuals, len(count)) for cluster in clusters]
    clustered, freedom = two_way_variance(independent, spreads)
    effects = np.divide(clustered, independent, out=np.ones_like(count), where=independent > 0)
    effects = effects.round(9).reshape(wins.shape)  # so that independent votes give exactly 1
    freedom = freedom.reshape(wins.shape)
    return np.maximum(effects, effects.T), np.minimum(freedom, freedom.T)
