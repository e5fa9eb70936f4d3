"""Which pairs to hand out next. Live studies, the replay and the simulations all call `pair_shares`.

Every function takes one study's matrix of wins (row over column) or a stack of them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import pinvh

from scoring.ranking import bradley_terry as bt
from scoring.ranking.adaptive.terms import EXPLORATION, Goal
from scoring.ranking.comparisons import Floats

Flags = NDArray[np.bool_]

RIDGE = 1e-3  # keeps systems that no vote links yet near 0
PRIOR_PRECISION = 0.5  # before any vote, an ability is known to about 1.4 in log odds
NEWCOMER_VOTES = 4
# These were set by replays of several files, real and simulated (benchmarks/replay.py).
SPREAD_FULLY_AT = 0.38  # the share of the gaps' variance that comes from pairs' quirks
MEET_ALL_AFTER = 1500  # votes; by then quirks matter that are still too small to be seen
MEET_ALL_AFTER_EACH = 35  # votes on the mean pair, if that is later
CATCH_UP_BY = 3  # times the votes so far; what early steering left uneven is made up by then
FOCUS = 0.6  # gaps are weighed as if their variances were this much of what they are, which favours the closest
TINY = 1e-30


class Fit(NamedTuple):
    abilities: Floats
    information: Floats
    wins: Floats


def quick_fit(wins: Floats, start: Floats | None = None, prior_weight: float = 1) -> Fit:
    """The abilities of `fit_abilities` to about two decimals, also where systems are not yet connected."""
    size = wins.shape[-1]
    anchor = RIDGE * np.eye(size) + 1 / size
    met = wins + wins.swapaxes(-1, -2)
    prior = prior_weight * met * bt.variance_of_differences(np.linalg.inv(bt.laplacian(met) + anchor)) / 2
    won, padded = (wins + prior).sum(axis=-1), met + 2 * prior
    abilities = np.zeros(wins.shape[:-1]) if start is None else start
    for _ in range(100):
        chances = bt.win_chances(abilities)
        expected = padded * chances
        information = bt.laplacian(expected * (1 - chances))
        surplus = won - expected.sum(axis=-1) - RIDGE * abilities
        step = np.linalg.solve(information + anchor, surplus[..., None])[..., 0]
        # As in fit_logistic, a step this short always climbs.
        change = np.maximum(np.ptp(step, axis=-1, keepdims=True), 1e-12)
        abilities = abilities + step * np.where(change > 1, np.log1p(change) / change, 1)
        if change.max() < 0.05:  # the next step would be about its square
            break
    return Fit(abilities, information, wins)


def pair_shares(fit: Fit, ties: Floats, goal: Goal, available: Flags, equal: Flags | None = None) -> Floats:
    """The share of the next judgments for each pair in `np.nonzero(np.triu(available))`.

    A gap matters by how likely it is to be about zero, since only such gaps can have the wrong sign. For `best`
    only the leader's gaps count, and those marked `equal` within a margin never do. `ties` is their share of the votes.

    Such gaps are best measured head to head, as long as the luck of the votes is the main error. But pairs have quirks
    of their own, and piling votes on a few carries those into the ranking. So where quirks show, the votes spread out.
    In the end each system in doubt meets all its opponents equally often, so that it gets the even design's place.
    """
    first, second = np.nonzero(np.triu(available))
    errors = _Errors.of(fit, ties)
    need = _need(fit.abilities, FOCUS * errors.of_gaps(), goal, equal)
    gain, misfit = errors.gains(need)
    gain = np.maximum(gain[..., first, second], 0) + TINY
    head_to_head = (_on_available_pairs(need, available)[..., first, second] + TINY) * gain
    shares = _blend(head_to_head, gain, misfit / SPREAD_FULLY_AT)
    if len(first) >= len(available):  # with fewer pairs, as against one teacher, the abilities fit each exactly
        met = (fit.wins + fit.wins.swapaxes(-1, -2))[..., first, second]
        doubt = np.sqrt(need.sum(axis=-1))
        wanted = _as_shares(np.maximum(doubt[..., first], doubt[..., second]))
        lacking = np.maximum(CATCH_UP_BY * met.sum(axis=-1, keepdims=True) * wanted - met, TINY)
        shares = _blend(shares, lacking, met.sum(axis=-1) / max(MEET_ALL_AFTER, MEET_ALL_AFTER_EACH * len(first)))
    # A fit says next to nothing about a system that has hardly been seen, so those go first.
    new = (fit.wins + fit.wins.swapaxes(-1, -2)).sum(axis=-1) < NEWCOMER_VOTES
    newcomers = 1.0 * new[..., first] + new[..., second]
    shares = np.where(newcomers.any(axis=-1, keepdims=True), newcomers, shares)
    return (1 - EXPLORATION) * _as_shares(shares) + EXPLORATION / len(first)


def _blend(early: Floats, late: Floats, progress: Floats) -> Floats:
    weight = np.minimum(progress, 1)[..., None] ** 3
    return (1 - weight) * _as_shares(early) + weight * _as_shares(late)


def _as_shares(weights: Floats) -> Floats:
    return weights / weights.sum(axis=-1, keepdims=True)


class _Errors(NamedTuple):
    """How far a fit may be off, if each pair's true odds stray from what the abilities say."""

    per_vote: Floats  # the information in one more vote on each pair
    weights: Floats  # and in its votes so far
    covariance: Floats  # of the abilities, from the luck of the votes alone
    quirk: Floats  # the variance of a pair's own log odds, on the same scale
    carried: Floats  # times `covariance`, this is what the quirks add to it

    @classmethod
    def of(cls, fit: Fit, ties: Floats) -> "_Errors":
        met, chances = fit.wins + fit.wins.swapaxes(-1, -2), bt.win_chances(fit.abilities)
        per_vote = chances * (1 - chances)
        weights = met * per_vote
        covariance = np.linalg.inv(fit.information + PRIOR_PRECISION * np.eye(met.shape[-1])).astype(np.float64)
        # By the method of moments: what the pairs' residuals have beyond luck, of which ties leave less.
        left_free = weights * (1 - weights * bt.variance_of_differences(covariance))
        excess = _total((fit.wins - met * chances) ** 2) / np.maximum(1 - ties, 0.01) - _total(left_free)
        quirk = (np.maximum(excess, 0) / (_total(weights * left_free) + TINY))[..., None, None]
        return cls(per_vote, weights, covariance, quirk, quirk * covariance @ bt.laplacian(weights**2))

    def of_gaps(self) -> Floats:
        return bt.variance_of_differences(self.covariance + self.carried @ self.covariance)

    def gains(self, need: Floats) -> tuple[Floats, Floats]:
        """For the gaps' variances weighted by need: how much a vote on each pair lowers them, and the quirks' share."""
        pull = self.covariance @ bt.laplacian(need) @ self.covariance
        reach, diluted = bt.variance_of_differences(pull), self.carried @ pull
        diluted = bt.variance_of_differences(diluted + diluted.swapaxes(-1, -2))
        gain = self.per_vote * ((1 - 2 * self.quirk * self.weights) * reach + diluted)
        by_luck, by_quirks = _total(self.weights * reach), _total(self.quirk * self.weights**2 * reach)
        return gain, by_quirks / (by_luck + by_quirks + TINY)


def _total(matrix: Floats) -> Floats:
    return matrix.sum(axis=(-2, -1))


def _need(abilities: Floats, variance: Floats, goal: Goal, equal: Flags | None) -> Floats:
    """The posterior density of each gap at zero, as a share of the largest; 0 where the gap doesn't matter."""
    own = np.eye(abilities.shape[-1])
    variance, gap = variance + own, abilities[..., :, None] - abilities[..., None, :]
    leader = own[abilities.argmax(axis=-1)]
    matters = leader[..., :, None] != leader[..., None, :] if goal == "best" else own == 0
    if equal is not None and (matters & ~equal).any():
        matters = matters & ~equal
    log_density = np.where(matters, -(gap**2 / variance + np.log(variance)) / 2, -np.inf)
    return np.exp(log_density - log_density.max(axis=(-2, -1), keepdims=True))


def _on_available_pairs(need: Floats, available: Flags) -> Floats:
    """The need of two systems that can't meet goes to the pairs between them, as power does in a circuit."""
    own = np.eye(len(available))
    if (available | (own == 1)).all():
        return need
    potentials = pinvh(bt.laplacian(available.astype(np.float64)), rtol=1e-9)
    detours = need * ~available / np.maximum(bt.variance_of_differences(potentials), 1 / len(own))
    return need + np.maximum(bt.variance_of_differences(potentials @ bt.laplacian(detours) @ potentials), 0)
