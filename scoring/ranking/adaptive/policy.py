"""Which pairs to hand out next. Live studies, the replay and the simulations all call `pair_shares`.

Every function takes one study's matrix of wins (row over column) or a stack of them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoring.ranking import bradley_terry as bt
from scoring.ranking.adaptive.terms import EXPLORATION, Goal
from scoring.ranking.comparisons import Floats

Flags = NDArray[np.bool_]

RIDGE = 1e-3  # keeps systems that no vote links yet near 0
PRIOR_PRECISION = 0.5  # before any vote, an ability is known to about 1.4 in log odds
NEWCOMER_VOTES = 4


class Fit(NamedTuple):
    abilities: Floats
    information: Floats
    votes: Floats  # of each system


def quick_fit(wins: Floats, start: Floats | None = None) -> Fit:
    """The abilities of `fit_abilities` to about two decimals, also where systems are not yet connected."""
    size = wins.shape[-1]
    anchor = RIDGE * np.eye(size) + 1 / size
    met = wins + wins.swapaxes(-1, -2)
    prior = met * bt.variance_of_differences(np.linalg.inv(bt.laplacian(met) + anchor)) / 2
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
    return Fit(abilities, information, met.sum(axis=-1))


def pair_shares(fit: Fit, goal: Goal, available: Flags, unsettled: Flags | None = None) -> Floats:
    """The share of the next judgments for each pair in `np.nonzero(np.triu(available))`.

    A gap matters by how likely it is to be about zero, since only such gaps can have the wrong sign. For `best`
    only the leader's gaps count. `available` marks the pairs that can be shown, which must connect all systems.
    `unsettled`, unless it is empty, limits attention to the gaps that the stopping rule still waits for.
    """
    first, second = np.nonzero(np.triu(available))
    need = _need(fit, goal, unsettled)
    shares = _on_available_pairs(need, available)[..., first, second]
    # A fit says next to nothing about a system that has hardly been seen, so those go first.
    new = fit.votes < NEWCOMER_VOTES
    shares = np.where(new.any(axis=-1, keepdims=True), 1.0 * new[..., first] + new[..., second], shares)
    return (1 - EXPLORATION) * shares / shares.sum(axis=-1, keepdims=True) + EXPLORATION / len(first)


def _need(fit: Fit, goal: Goal, unsettled: Flags | None) -> Floats:
    """The posterior density of each gap at zero, as a share of the largest; 0 where the gap doesn't matter."""
    own = np.eye(fit.abilities.shape[-1])
    variance = bt.variance_of_differences(np.linalg.inv(fit.information + PRIOR_PRECISION * own)) + own
    gap = fit.abilities[..., :, None] - fit.abilities[..., None, :]
    matters = own == 0
    if unsettled is not None and unsettled.any():
        matters = unsettled
    elif goal == "best":
        leader = own[fit.abilities.argmax(axis=-1)]
        matters = leader[..., :, None] != leader[..., None, :]
    log_density = np.where(matters, -(gap**2 / variance + np.log(variance)) / 2, -np.inf)
    return np.exp(log_density - log_density.max(axis=(-2, -1), keepdims=True))


def _on_available_pairs(need: Floats, available: Flags) -> Floats:
    """The need of two systems that can't meet goes to the pairs between them, as power does in a circuit."""
    own = np.eye(len(available))
    if (available | (own == 1)).all():
        return need
    potentials = bt.centred_inverse(bt.laplacian(available * 1.0))
    detours = need * ~available / (bt.variance_of_differences(potentials) + own)
    return need + np.maximum(bt.variance_of_differences(potentials @ bt.laplacian(detours) @ potentials), 0)
