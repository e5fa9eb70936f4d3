"""Simulated studies with few items or raters, or with near-equal leaders."""

from typing import NamedTuple

import numpy as np

from scoring.ranking.analysis import rank_group
from scoring.ranking.clustering import Clusters
from scoring.ranking.comparisons import Comparisons
from scoring.ranking.wins import win_cells
from tests.rigs.rankings import Design, Effects, simulate, true_abilities

USUAL, TIES = Effects(0.7, 0.5), 0.1
GAP = 1.5  # between the two systems on a typical item, for the power
FEW = [
    *((Design(4, items, 60, 20), USUAL) for items in (3, 4, 5, 7)),
    *((Design(4, items, 60, 20), Effects(1.5, 0.5)) for items in (3, 4, 5, 7)),
    (Design(4, 4, 60, 3), Effects(1.5, 0.5)),
    *((Design(4, 100, raters, min(raters, 3)), USUAL) for raters in (2, 3, 4, 8)),
    (Design(4, 100, 3, 3), Effects(0.7, 0.2)),
    (Design(4, 100, 4, 3), Effects(0.7, 1.2)),
    (Design(4, 100, 6, 1, uneven=True), USUAL),
    (Design(4, 5, 3, 3), USUAL),
]
LEADERS = {
    "2 equal": (0,) * 2,
    "3 equal": (0,) * 3,
    "8 equal": (0,) * 8,
    "20 equal": (0,) * 20,
    "6 equal ahead of 2": (1.5,) * 6 + (0,) * 2,
    "8 spread": tuple(np.linspace(0.6, -0.6, 8)),
}


class Outcome(NamedTuple):
    """Shares of the studies, or of their systems."""

    false_tests: float  # some pair's Holm test puts a system ahead of one that is no worse
    coverage: float
    leader_coverage: float
    narrowed: float  # a rank range leaves out a rank that the system's true ability has or shares


def measure(design: Design, effects: Effects, studies: int, seed: int = 0) -> Outcome:
    truth, random, rows = true_abilities(design, effects), np.random.default_rng(seed), []
    best = 1 + (truth > truth[:, None] + 1e-6).sum(axis=1)
    worst = (truth > truth[:, None] - 1e-6).sum(axis=1)
    for study in range(studies):
        votes = simulate(design, effects, random)
        ranking = rank_group(votes, Clusters.of(votes), 1, resamples=300, seed=study)
        covered = [row.low <= truth[int(row.system)] <= row.high for row in ranking]
        narrowed = [row.rank_best > best[int(row.system)] or row.rank_worst < worst[int(row.system)] for row in ranking]
        false = any(truth[one] < truth[other] + 1e-6 for one, other in _clear_wins(votes))
        rows.append((false, np.mean(covered), covered[0], np.mean(narrowed)))
    return Outcome._make(np.mean(rows, axis=0))


def among_equals(design: Design) -> Design:
    return design._replace(ties=TIES, abilities=(0,) * design.systems)


def power(design: Design, effects: Effects, studies: int, seed: int = 0) -> float:
    design, random = design._replace(systems=2, ties=TIES, abilities=(GAP, 0)), np.random.default_rng(seed)
    return float(np.mean([(0, 1) in _clear_wins(simulate(design, effects, random)) for _ in range(studies)]))


def _clear_wins(votes: Comparisons) -> list[tuple[int, int]]:
    cells = win_cells(votes, Clusters.of(votes), votes.systems)
    return [(int(cell.system), int(cell.opponent)) for cell in cells if cell.p_holm < 0.05 and cell.rate > 0.5]
