"""Simulated studies of the size that the planner asks for."""

import math
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import expit, logit

from scoring.ranking.analysis import rank_group
from scoring.ranking.bradley_terry import fit_abilities
from scoring.ranking.clustering import Clusters
from scoring.ranking.comparisons import Comparisons
from scoring.ranking.planning.pilot import correlations
from scoring.ranking.planning.planner import make_plan
from scoring.ranking.planning.terms import StudySize, Test, Wishes
from scoring.ranking.wins import win_cells
from tests.rigs.adaptive_studies import as_votes

Floats = NDArray[np.float64]


class Scene(NamedTuple):
    systems: int
    items: int
    tasks_per_rater: int
    difference: float
    item_effect: float = 0.7  # standard deviations, as in rankings.py
    rater_effect: float = 0.5
    ties: float = 0.1  # about this share of the votes between equals
    power: float = 0.8
    design: Literal["all-pairs", "against-teacher"] = "all-pairs"


SCENES = {
    "2 systems, 500 items, no effects": Scene(2, 500, 30, 0.4, 0, 0, ties=0),
    "2 systems, 100 items": Scene(2, 100, 20, 0.4),
    "2 systems, 300 items, long sessions": Scene(2, 300, 60, 0.5),
    "3 systems, 49 items": Scene(3, 49, 15, 0.6),
    "3 systems, 15 items, large difference": Scene(3, 15, 15, 1.1),
    "3 systems, 80 items, many ties": Scene(3, 80, 25, 0.4, ties=0.4),
    "4 systems, 100 items": Scene(4, 100, 30, 0.45),
    "4 systems, 100 items, power 0.5": Scene(4, 100, 30, 0.4, power=0.5),
    "4 systems, 200 items, strong effects, power 0.9": Scene(4, 200, 40, 0.55, 1.2, 0.9, power=0.9),
    "4 systems against one, 150 items": Scene(4, 150, 30, 0.45, design="against-teacher"),
    "8 systems, 200 items, weak effects": Scene(8, 200, 50, 0.6, 0.3, 0.2),
}
PILOTED = {
    "3 systems, 200 items": Scene(3, 200, 30, 0.3, 1.0, 0.22),
    "3 systems, 100 items": Scene(3, 100, 30, 0.4, 1.0, 0.22),
    "2 systems, 200 items, strong raters": Scene(2, 200, 30, 0.4, 0.7, 0.9),
    "4 systems, 200 items, weak effects": Scene(4, 200, 30, 0.4, 0.3, 0.2),
}


def chances(scene: Scene, lead: Floats) -> tuple[Floats, Floats]:
    """Of a win, and of a win or a tie."""
    threshold = 2 * np.arctanh(scene.ties)
    return expit(lead - threshold), expit(lead + threshold)


def typical_abilities(scene: Scene) -> Floats:
    """The first and last systems are the difference apart, over all items and raters. Others lie midway."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(40)
    noise = math.sqrt(2) * math.hypot(scene.item_effect, scene.rater_effect) * nodes

    def surplus(lead: float) -> float:
        return logit(np.mean(chances(scene, lead + noise), axis=0) @ weights / weights.sum()) - scene.difference

    return brentq(surplus, 0, 8) * np.array([1, *[0.5] * (scene.systems - 2), 0])


def simulate(scene: Scene, typical: Floats, judgments: int, raters: int, random: np.random.Generator) -> Comparisons:
    """Every pair goes through the items in an order of its own, and the tasks are dealt to raters at random."""
    pairs = np.array(
        [pair for pair in combinations(range(scene.systems), 2) if scene.design == "all-pairs" or not pair[0]]
    )
    turn, pair = np.divmod(np.arange(judgments), len(pairs))
    item = random.permuted(np.tile(np.arange(scene.items), (len(pairs), 1)), axis=1)[pair, turn % scene.items]
    rater = random.permutation(judgments) % raters
    left, right = pairs[pair].T
    suits = typical + random.normal(0, scene.item_effect, (scene.items, scene.systems))
    likes = random.normal(0, scene.rater_effect, (raters, scene.systems))
    win, win_or_tie = chances(scene, suits[item, left] - suits[item, right] + likes[rater, left] - likes[rater, right])
    luck, names = random.random(judgments), tuple(f"{number:02}" for number in range(scene.systems))
    return Comparisons(names, left, right, item, rater, (luck < win) / 2 + (luck < win_or_tie) / 2)


def planned(scene: Scene, test: Test, random: np.random.Generator) -> StudySize:
    pilot = simulate(scene._replace(items=3000), typical_abilities(scene), 120_000, 3000, random)
    wishes = Wishes.model_validate(
        {name: value for name, value in scene._asdict().items() if name in Wishes.model_fields}
        | {"test": test, "ties": np.mean(pilot.score == 0.5), **correlations(pilot, fit_abilities(pilot.wins))}
    )
    size = make_plan(wishes).needed
    assert size, "The scene has too few items for its power."
    return size


def finds_it(votes: Comparisons, test: Test, seed: int) -> bool:
    best, worst = votes.systems[0], votes.systems[-1]
    if test == "pair":
        (cell,) = (each for each in win_cells(votes, Clusters.of(votes), (best, worst)) if each.system == best)
        return cell.p_holm < 0.05 and cell.rate > 0.5
    ranking = {row.system: row for row in rank_group(votes, Clusters.of(votes), 1, resamples=1000, seed=seed)}
    # A range leaves out the systems that are clearly behind, which are as a rule those furthest behind.
    clear_of = votes.size - ranking[best].rank_worst
    return ranking[worst].rank > votes.size - clear_of


def compare(scene: Scene, test: Test, studies: int, seed: int = 0) -> tuple[StudySize, float]:
    """The plan, and the share of such studies that found the difference."""
    random, typical = np.random.default_rng(seed), typical_abilities(scene)
    size = planned(scene, test, random)
    found = (finds_it(simulate(scene, typical, size.judgments, size.raters, random), test, n) for n in range(studies))
    return size, sum(found) / studies


class Piloted(NamedTuple):
    with_plan: float  # the share of pilots
    judgments: float  # the median
    power: float


def from_small_pilots(scene: Scene, pilots: int, studies: int, seed: int = 0) -> Piloted:
    """Each pilot has 20 items, 12 raters and 60 votes a pair. Its plan is then tried in so many studies."""
    random, typical = np.random.default_rng(seed), typical_abilities(scene)
    wishes = Wishes(items=scene.items, difference=scene.difference, tasks_per_rater=scene.tasks_per_rater)
    sizes, found = [], []
    for _ in range(pilots):
        pilot = simulate(scene._replace(items=20), typical, 60 * math.comb(scene.systems, 2), 12, random)
        votes = as_votes(pilot.systems, pilot.left, pilot.right, pilot.item, pilot.rater, pilot.score)
        if size := make_plan(wishes, votes).needed:
            sizes.append(size.judgments)
            tried = (simulate(scene, typical, size.judgments, size.raters, random) for _ in range(studies))
            found += [finds_it(study, "pair", 0) for study in tried]
    return Piloted(len(sizes) / pilots, float(np.median(sizes)), float(np.mean(found)))
