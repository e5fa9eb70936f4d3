"""Simulated QA and calendar chats, with annotators who differ."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from scoring.chats.gaps import share_of
from scoring.metrics.crossed import Verdict, crossed_tests

LEVEL = 0.4  # the log odds of a right answer, for the first system


class Scene(NamedTuple):
    """Effects are standard deviations in log odds."""

    items: int
    annotators: int
    hardness: float  # of an annotator's questions or verdicts
    taste: float  # of an annotator for a system
    turns: int = 10  # a calendar chat has one verdict
    item_effect: float = 0.5
    conversations: int = 1  # of a system on an item


CALENDAR = (1, 1.0)  # its turns and item effect
SCENES = [
    Scene(50, 6, 0, 0),
    Scene(50, 6, 0.5, 0),
    Scene(50, 6, 0.5, 0.3),
    Scene(50, 3, 0.5, 0.3),
    Scene(50, 20, 0.5, 0),
    Scene(100, 10, 0.5, 0.3),
    Scene(20, 20, 0.5, 0.3, conversations=3),
    Scene(40, 4, 0, 0, *CALENDAR),
    Scene(40, 4, 0.8, 0, *CALENDAR),
    Scene(100, 4, 0.8, 0.4, *CALENDAR),
    Scene(100, 10, 0.8, 0.4, *CALENDAR),
    Scene(100, 60, 0.8, 0.4, *CALENDAR),
]


def simulate(scene: Scene, random: np.random.Generator, gap: float = 0) -> dict[str, list[Verdict]]:
    order = random.permuted(np.tile(np.arange(scene.annotators), (scene.items, 1)), axis=1)
    annotator = order[:, : 2 * scene.conversations].reshape(scene.items, 2, -1)
    item, system, _ = np.indices(annotator.shape)
    skills = random.normal(0, scene.hardness, (scene.annotators, 1)) + random.normal(
        0, scene.taste, (scene.annotators, 2)
    )
    odds = LEVEL - gap * system + random.normal(0, scene.item_effect, scene.items)[item] + skills[annotator, system]
    right = random.random((*odds.shape, scene.turns)) < expit(odds)[..., None]
    verdicts: dict[str, list[Verdict]] = {"0": [], "1": []}
    for place in np.ndindex(odds.shape):
        verdicts[str(place[1])] += [Verdict(str(place[0]), str(annotator[place]), 100.0 * r) for r in right[place]]
    return verdicts


def true_share(scene: Scene) -> float:
    nodes, weights = np.polynomial.hermite_e.hermegauss(40)
    spread = math.hypot(scene.hardness, scene.taste, scene.item_effect)
    return 100 * float(expit(LEVEL + spread * nodes) @ weights / weights.sum())


def coverage(scene: Scene, studies: int, seed: int = 0) -> float:
    random, truth = np.random.default_rng(seed), true_share(scene)
    shares = [share_of(own) for _ in range(studies) for own in simulate(scene, random).values()]
    return float(np.mean([bool(share and (share.low or 0) <= truth <= (share.high or 100)) for share in shares]))


def found(scene: Scene, studies: int, gap: float = 0, seed: int = 0) -> float:
    """The share of studies whose test tells the systems apart."""
    random = np.random.default_rng(seed)
    tests = [crossed_tests(simulate(scene, random, gap))["0", "1"] for _ in range(studies)]
    return float(np.mean([test.p_holm is not None and test.p_holm < 0.05 for test in tests]))
