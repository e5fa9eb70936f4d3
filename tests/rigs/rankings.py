"""Simulated pairwise studies with item and rater effects, and how often their intervals cover the truth."""

from typing import NamedTuple

import choix
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from scoring.ranking.analysis import rank_group
from scoring.ranking.clustering import Clusters
from scoring.ranking.comparisons import Comparisons
from scoring.votes import UNKNOWN

Floats = NDArray[np.float64]


class Design(NamedTuple):
    systems: int
    items: int
    raters: int
    ratings: int  # for each pair on each item
    item_column: bool = True
    rater_column: bool = True
    uneven: bool = False  # a few raters cast most votes
    against_first: bool = False  # every system meets only the first
    ties: float = 0.0  # about this share of votes between equals
    abilities: tuple[float, ...] = ()  # on a typical item; by default spread evenly

    @property
    def typical(self) -> Floats:
        return np.array(self.abilities) if self.abilities else np.linspace(0.6, -0.6, self.systems)


class Effects(NamedTuple):
    """Standard deviations of how much an item suits a system, and of how much a rater likes one."""

    item: float
    rater: float


DESIGNS = {
    "3 systems, 13 items, 8 raters": Design(3, 13, 8, 5),
    "10 systems, 13 items, 8 raters": Design(10, 13, 8, 3),
    "3 systems, 49 items, 120 raters": Design(3, 49, 120, 12),
    "4 systems, 30 items, 20 raters": Design(4, 30, 20, 3),
    "5 systems, 60 items, 40 raters": Design(5, 60, 40, 3),
    "6 systems, 13 items, 150 raters": Design(6, 13, 150, 5),
    "4 systems, 300 items, 8 raters": Design(4, 300, 8, 1),
    "4 systems, 300 items, 150 raters": Design(4, 300, 150, 3),
    "4 systems, 50 items, 60 uneven raters": Design(4, 50, 60, 3, uneven=True),
    "6 systems against one, 50 items, 25 raters": Design(6, 50, 25, 3, against_first=True),
    "5 systems, 40 items, 30 raters, many ties": Design(5, 40, 30, 3, ties=0.35),
    "5 systems, 40 items, one rater": Design(5, 40, 1, 1),
    "4 systems, 20 items, no rater column": Design(4, 20, 50, 5, rater_column=False),
    "4 systems, 15 raters, no item column": Design(4, 40, 15, 3, item_column=False),
    "4 systems, 240 votes, neither column": Design(4, 40, 15, 1, item_column=False, rater_column=False),
}
EFFECTS = {
    "neither": Effects(0, 0),
    "item": Effects(0.7, 0),
    "rater": Effects(0, 0.5),
    "both": Effects(0.7, 0.5),
    "both, weak": Effects(0.3, 0.2),
}


def visible(design: Design, effects: Effects) -> Effects:
    """No method can allow for an effect without its column, or tell one rater's taste from the truth."""
    return Effects(effects.item * design.item_column, effects.rater * design.rater_column * (design.raters > 1))


def pairs(design: Design) -> NDArray[np.intp]:
    every = np.transpose(np.triu_indices(design.systems, 1))
    return every[every[:, 0] == 0] if design.against_first else every


def chances(design: Design, lead: Floats) -> tuple[Floats, Floats]:
    """Of a win, and of a win or a tie."""
    threshold = 2 * np.arctanh(design.ties)
    return expit(lead - threshold), expit(lead + threshold)


def simulate(design: Design, effects: Effects, random: np.random.Generator) -> Comparisons:
    shown = np.tile(np.repeat(pairs(design), design.ratings, axis=0), (design.items, 1))
    left, right = random.permuted(shown, axis=1).T
    item = np.repeat(np.arange(design.items), len(shown) // design.items)
    # Each task goes to distinct raters: those who win a race, in which some may be faster.
    speed = 1 / np.arange(1, design.raters + 1) if design.uneven else np.ones(design.raters)
    race = random.exponential(1 / speed, (len(shown) // design.ratings, design.raters))
    rater = np.argsort(race, axis=1)[:, : design.ratings].ravel()

    suits = design.typical + random.normal(0, effects.item, (design.items, design.systems))
    likes = random.normal(0, effects.rater, (design.raters, design.systems))
    win, win_or_tie = chances(design, suits[item, left] - suits[item, right] + likes[rater, left] - likes[rater, right])
    luck = random.random(len(shown))
    return Comparisons(
        systems=tuple(f"{number:02}" for number in range(design.systems)),
        left=left,
        right=right,
        item=item if design.item_column else np.full_like(item, UNKNOWN),
        rater=rater if design.rater_column else np.full_like(rater, UNKNOWN),
        score=(luck < win) / 2 + (luck < win_or_tie) / 2,
    )


def true_abilities(design: Design, effects: Effects) -> Floats:
    """What endless items and raters would give: choix's plain fit of the expected shares of wins."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(40)
    typical, (first, second) = design.typical, pairs(design).T
    lead = (typical[first] - typical[second])[:, None] + np.sqrt(2) * np.hypot(*effects) * nodes
    share = np.mean(chances(design, lead), axis=0) @ weights / weights.sum()
    wins = np.zeros((design.systems, design.systems))
    wins[first, second], wins[second, first] = share, 1 - share
    return choix.ilsr_pairwise_dense(wins)


def coverage(design: Design, effects: Effects, studies: int, seed: int = 0) -> float:
    effects = visible(design, effects)
    truth, random, hits = true_abilities(design, effects), np.random.default_rng(seed), 0
    for study in range(studies):
        votes = simulate(design, effects, random)
        ranking = rank_group(votes, Clusters.of(votes), number=1, resamples=1000, seed=study)
        hits += sum(row.low <= truth[int(row.system)] <= row.high for row in ranking)
    return hits / (studies * design.systems)
