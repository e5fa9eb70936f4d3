"""Simulated leaderboards on which a team's best submission meets another's only one."""

import numpy as np

from scoring.metrics.base import Measure
from scoring.metrics.statistics import paired_test

QUESTIONS = [str(number) for number in range(300)]
SEEDS = 10_000


def false_wins(tries: int, seeds: int) -> dict[str, float]:
    """Every submission gets each question right with a chance of 0.6, independently, which is the worst case."""
    wins = {"ignored": 0, "allowed for": 0}
    for seed in range(seeds):
        single, *several = np.random.default_rng(seed).random((1 + tries, len(QUESTIONS))) < 0.6
        best, other = _measure(max(several, key=np.sum)), _measure(single)
        for way, told in (("ignored", 1), ("allowed for", tries)):
            test = paired_test(best, other, {}, (told, 1))
            assert test and test.p is not None
            wins[way] += test.difference > 0 and test.p < 0.05
    return {way: count / seeds for way, count in wins.items()}


def _measure(right: np.ndarray) -> Measure:
    return Measure(value=float(right.mean()), per_item=dict(zip(QUESTIONS, right.astype(float).tolist(), strict=True)))
