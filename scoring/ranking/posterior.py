"""The posterior of one item's abilities, in the model of Tack and Piech (2022).

P(left wins) = logistic(b + ability of left - ability of right), with standard normal priors on all of them.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit, ndtri

from scoring.ranking.bradley_terry import fit_logistic
from scoring.ranking.comparisons import Codes, Floats

DRAWS = 2048
FEWEST_EFFECTIVE_DRAWS = DRAWS / 4
MOVES, LEAPS = 6, 4


class Posterior(NamedTuple):
    """One entry per system."""

    ability: Floats
    low: Floats
    high: Floats
    rank: Floats


class _Model(NamedTuple):
    """In coordinates where the Laplace approximation is standard normal. A point is a column."""

    design: Floats
    wins: Floats
    votes: Floats
    mode: Floats
    scale: Floats

    def parameters(self, points: Floats) -> Floats:
        return self.mode[:, None] + self.scale @ points

    def log_density(self, points: Floats) -> Floats:
        parameters = self.parameters(points)
        odds = self.design @ parameters
        return self.wins @ odds - self.votes @ np.log1p(np.exp(odds)) - _half_square(parameters)

    def gradient(self, points: Floats) -> Floats:
        parameters = self.parameters(points)
        surplus = self.wins[:, None] - self.votes[:, None] * expit(self.design @ parameters)
        return self.scale.T @ (self.design.T @ surplus - parameters)


def posterior(left: Codes, right: Codes, wins: Floats, votes: Floats, seed: int) -> Posterior:
    """From one entry per pair as shown: its systems, numbered from 0, the left one's wins, and its votes.

    Importance sampling from the Laplace approximation. Where its weights are too uneven, as with many
    systems or one-sided votes, Hamiltonian Monte Carlo carries the draws the rest of the way.
    """
    size = max(left.max(), right.max()) + 1
    identity = np.eye(size + 1)
    design = identity[left] - identity[right] + identity[size]
    mode, information = fit_logistic(design, wins, votes, precision=1.0)
    model = _Model(design, wins, votes, mode, np.linalg.inv(np.linalg.cholesky(information)).T)

    points = _normal_points(size + 1, seed)
    log_weights = model.log_density(points) + _half_square(points)
    weights = np.exp(log_weights - log_weights.max())
    weights /= weights.sum()
    if 1 / (weights @ weights) < FEWEST_EFFECTIVE_DRAWS:
        random = np.random.default_rng(seed)
        points = _hamiltonian_moves(model, points[:, random.choice(DRAWS, DRAWS, p=weights)], random)
        weights = np.full(DRAWS, 1 / DRAWS)
    return _summary(model.parameters(points)[:size], weights)


def _half_square(points: Floats) -> Floats:
    return np.einsum("ij,ij->j", points, points) / 2


@lru_cache(maxsize=64)
def _normal_points(dimensions: int, seed: int) -> Floats:
    """Sobol points cover the normal distribution more evenly than random ones, so fewer are needed."""
    from scipy.stats import qmc  # slow to import, and only per-item fits need it

    uniform = qmc.Sobol(dimensions, seed=seed).random(DRAWS)
    return np.ascontiguousarray(ndtri(uniform.clip(1e-9, 1 - 1e-9)).T)


def _hamiltonian_moves(model: _Model, points: Floats, random: np.random.Generator) -> Floats:
    """Each point is a chain. A move lasts about a quarter turn, which all but forgets where it began."""
    for _ in range(MOVES):
        stride = random.uniform(0.2, 0.5, DRAWS)
        momentum = random.standard_normal(points.shape)
        before = model.log_density(points) - _half_square(momentum)
        moved = points
        for _ in range(LEAPS):
            moved = moved + stride / 2 * momentum
            momentum += stride * model.gradient(moved)
            moved += stride / 2 * momentum
        with np.errstate(over="ignore"):  # a chain that flew off is rejected
            after = model.log_density(moved) - _half_square(momentum)
        points = np.where(after - before > -random.exponential(size=DRAWS), moved, points)
    return points


def _summary(abilities: Floats, weights: Floats) -> Posterior:
    order = np.argsort(abilities, axis=1)
    below = np.cumsum(weights[order], axis=1)
    systems = np.arange(len(abilities))
    low, high = (abilities[systems, order[systems, (below < p).sum(axis=1)]] for p in (0.025, 0.975))
    rank = np.array([1 + (abilities > own).sum(axis=0, dtype=np.int16) @ weights for own in abilities])
    means = abilities @ weights
    # Votes say nothing about the abilities' sum, so its mean is exactly the prior's, 0.
    return Posterior(means - means.mean(), low, high, rank.clip(1, len(rank)))
