"""Chooses the comparisons of a study, and groups them so that any stopping point is balanced."""

import random
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple


class PlannedTask(NamedTuple):
    item: str
    first: str
    second: str
    block: int

    @property
    def pair(self) -> tuple[str, str]:
        return min(self.first, self.second), max(self.first, self.second)


def plan_tasks(
    items: Sequence[str], answered: Mapping[str, Collection[str]], anchor: str | None, seed: int
) -> list[PlannedTask]:
    """A task for each item and each pair of systems that both answered it; with an anchor, only its pairs.

    A block holds one task of every pair. Items are dealt to blocks as a Latin square, so the tasks of a block
    are on different items and one rater can take them all.
    """
    chance = random.Random(seed)
    order = chance.sample(items, len(items))
    pairs = [pair for pair in combinations(sorted(answered), 2) if anchor is None or anchor in pair]
    tasks = []
    for shift, (one, other) in enumerate(pairs):
        shared = [item for item in order if item in answered[one] and item in answered[other]]
        sides = chance.sample([(one, other), (other, one)], 2)
        for start in range(0, len(shared), len(pairs)):
            square = shared[start : start + len(pairs)]
            for place, item in enumerate(square):
                block = start + (place - shift) % len(square)
                tasks.append(PlannedTask(item, *sides[block % 2], block))
    return tasks
