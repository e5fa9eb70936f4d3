"""Simulated adaptive studies, steered and stopped as live ones are."""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from scoring.ranking.adaptive.course import next_step
from scoring.ranking.adaptive.terms import Goal, StoppingCheck, batch_size
from scoring.ranking.analysis import rank_group
from scoring.ranking.bradley_terry import fit_abilities
from scoring.ranking.clustering import Clusters
from scoring.ranking.comparisons import Comparisons
from scoring.ranking.wins import win_cells
from scoring.votes import Votes

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]
TIES = 0.1  # about this share of the votes between equals


class Scene(NamedTuple):
    abilities: tuple[float, ...]  # on a typical item
    goal: Goal
    items: int
    tasks_per_rater: int
    budget: int
    margin: float = 0.0
    item_effect: float = 0.7  # standard deviations, as in rankings.py
    rater_effect: float = 0.5


SCENES = {
    "3 equal, 40 items": Scene((0,) * 3, "best", 40, 10, 300),
    "8 equal, 100 items": Scene((0,) * 8, "best", 100, 25, 1500),
    "2 equal, 10 items": Scene((0, 0), "best", 10, 10, 1000),
    "2 equal, 200 items, margin 0.5": Scene((0, 0), "best", 200, 20, 2000, margin=0.5),
    "4 equal, 50 items, order": Scene((0,) * 4, "order", 50, 25, 1000),
    "2 apart, 200 items": Scene((0.6, 0), "best", 200, 20, 800),
    "2 close, 200 items": Scene((0.3, 0), "best", 200, 20, 1500),
    "6 equal ahead of 2, 100 items": Scene((1.5,) * 6 + (0,) * 2, "best", 100, 25, 1500),
    "5 spread, 200 items": Scene((1.5, 0.8, 0.5, 0.2, 0), "best", 200, 20, 1500),
    "4 spread, 200 items, order": Scene((2.4, 1.6, 0.8, 0), "order", 200, 20, 2000),
    "2 equal ahead of 2, 200 items, 10 raters": Scene((1, 1, 0, 0), "best", 200, 150, 1500),
}


def chances(lead: Floats) -> tuple[Floats, Floats]:
    """Of a win, and of a win or a tie."""
    threshold = 2 * np.arctanh(TIES)
    return expit(lead - threshold), expit(lead + threshold)


def true_abilities(scene: Scene) -> Floats:
    """What the even design would give with endless items and raters."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(40)
    typical = np.array(scene.abilities)
    lead = (typical[:, None] - typical)[..., None] + math.sqrt(2) * math.hypot(
        scene.item_effect, scene.rater_effect
    ) * nodes
    shares = np.mean(chances(lead), axis=0) @ weights / weights.sum()
    return fit_abilities(1e6 * shares * (1 - np.eye(len(typical))))


def as_votes(names: tuple[str, ...], left: Codes, right: Codes, item: Codes, rater: Codes, score: Floats) -> Votes:
    unknown, codes = np.full(len(score), np.nan), (left, right, item, 0 * left, rater)
    left_, right_, item_, criterion, rater_ = (each.astype(np.int32) for each in codes)
    return Votes(
        names,
        (),
        ("overall",),
        (),
        left_,
        right_,
        item_,
        criterion,
        rater_,
        score,
        unknown,
        unknown,
        unknown,
        simulated=True,
    )


def run_study(scene: Scene, random: np.random.Generator) -> tuple[Votes, StoppingCheck]:
    """Raters come one after another. Each pair goes through the items in an order of its own."""
    size = len(scene.abilities)
    names = tuple(f"{number:02}" for number in range(size))
    pairs = np.array(list(combinations(range(size), 2)))
    suits = scene.abilities + random.normal(0, scene.item_effect, (scene.items, size))
    rater = np.arange(scene.budget) // scene.tasks_per_rater
    likes = random.normal(0, scene.rater_effect, (rater[-1] + 1, size))
    orders = random.permuted(np.tile(np.arange(scene.items), (len(pairs), 1)), axis=1)
    pair, item = np.zeros((2, scene.budget), dtype=np.intp)
    luck, shown = random.random(scene.budget), np.zeros(len(pairs), dtype=np.intp)
    done, shares = 0, np.full(len(pairs), 1 / len(pairs))
    while True:
        batch = min(batch_size(done, size), scene.budget - done)
        for place, drawn in enumerate(random.choice(len(pairs), batch, p=shares), done):
            pair[place], item[place] = drawn, orders[drawn, shown[drawn] % scene.items]
            shown[drawn] += 1
        done += batch
        (left, right), on, by = pairs[pair[:done]].T, item[:done], rater[:done]
        win, win_or_tie = chances(suits[on, left] - suits[on, right] + likes[by, left] - likes[by, right])
        votes = as_votes(names, left, right, on, by, (luck[:done] < win) / 2 + (luck[:done] < win_or_tie) / 2)
        step = next_step(votes, names, combinations(names, 2), scene.goal, scene.margin)
        if step.check.verdict or done == scene.budget:
            return votes, step.check
        shares = np.array(list(step.shares.values()))


class Outcome(NamedTuple):
    """Shares of the studies, but for the judgments."""

    with_verdict: float
    false_claims: float  # the last finding puts a system ahead of one that is no worse
    false_tests: float  # so does a pair's test on the results page
    coverage: float  # of the systems' 95% intervals
    leader_coverage: float  # of the interval of whichever system came first
    stopped_coverage: float  # the same in the studies with a verdict; NaN if they are under a tenth
    judgments: float  # the median


def measure(scene: Scene, studies: int, seed: int = 0) -> Outcome:
    truth, random, rows = true_abilities(scene), np.random.default_rng(seed), []
    for study in range(studies):
        votes, check = run_study(scene, random)
        ahead = [(int(gap.system), int(gap.opponent)) for gap in check.gaps if gap.state == "ahead"]
        counted = Comparisons.of(votes, np.ones(len(votes), dtype=bool))
        clusters = Clusters.of(counted)
        ranking = rank_group(counted, clusters, 1, resamples=1000, seed=study, adaptive=True)
        covered = [row.low <= truth[int(row.system)] <= row.high for row in ranking]
        cells = win_cells(counted, clusters, counted.systems, adaptive=True)
        won = [(int(cell.system), int(cell.opponent)) for cell in cells if cell.p_holm < 0.05 and cell.rate > 0.5]
        false = [any(truth[one] < truth[other] + 1e-6 for one, other in claims) for claims in (ahead, won)]
        rows.append((check.verdict is not None, *false, np.mean(covered), covered[0], len(votes)))
    table = np.array(rows, dtype=float)
    stopped = table[table[:, 0] == 1, -2]
    stopped_coverage = stopped.mean() if 10 * len(stopped) >= studies else math.nan
    return Outcome._make([*table[:, :-1].mean(axis=0), stopped_coverage, np.median(table[:, -1])])
