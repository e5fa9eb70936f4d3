"""Simulated studies in which a metric is set beside the votes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit
from scipy.stats import spearmanr

from scoring.ranking import bradley_terry as bt
from scoring.ranking.analysis import analyse
from scoring.ranking.comparisons import Floats
from scoring.ranking.metric_agreement import Scored, measure_agreement
from scoring.ranking.metric_results import CriterionAgreement
from scoring.votes import Vote, Votes
from tests.rigs.rankings import Design, Effects, simulate

LENGTH_EFFECT = 0.6  # log odds for twice the length
ENDLESS = 200_000  # items, each with its own raters


DESIGNS = [
    Design(*sizes) for sizes in [(4, 20, 10, 3), (4, 100, 30, 3), (7, 30, 40, 3), (7, 100, 12, 2), (15, 20, 60, 2)]
]


class World:
    """The systems, which stay the same from one study to the next."""

    def __init__(self, systems: int, random: np.random.Generator) -> None:
        self.size, self.random = systems, random
        self.quality = random.normal(0, 0.5, systems)
        self.log_length = random.normal(7, 0.7, systems)
        self.metric_mean = self.quality + random.normal(0, 0.3, systems)

    def responses(self, items: int) -> tuple[Floats, Floats, Floats]:
        """Appeal, length and the metric's value, each by item and system."""
        suit, noise, wordiness = self.random.normal(0, 0.7, (3, items, self.size))
        length = np.round(2 ** (self.log_length + wordiness))
        return self.quality + suit + LENGTH_EFFECT * np.log2(length + 1), length, self.metric_mean + suit + noise

    def raters(self, count: int) -> tuple[Floats, Floats]:
        """Their tastes, by rater and system, and their sharpness."""
        return self.random.normal(0, 0.3, (count, self.size)), self.random.uniform(0.3, 1.7, count)

    def study(self, design: Design) -> CriterionAgreement:
        (appeal, length, metric), (taste, sharpness) = self.responses(design.items), self.raters(design.raters)
        drawn = simulate(design, Effects(0, 0), self.random)  # for who judges what
        item, rater, left, right = drawn.item, drawn.rater, drawn.left, drawn.right
        lead = sharpness[rater] * (appeal[item, left] + taste[rater, left] - appeal[item, right] - taste[rater, right])
        winners = np.where(lead > self.random.logistic(size=len(lead)), "left", "right")
        names = zip(*(column.astype(str).tolist() for column in (left, right, winners, item, rater)), strict=True)
        votes = Votes.from_rows(
            Vote(*row[:4])._replace(rater=row[4], left_length=lengths[0], right_length=lengths[1])
            for row, *lengths in zip(names, length[item, left], length[item, right], strict=True)
        )
        values = {str(system): {str(item): v for item, v in enumerate(row)} for system, row in enumerate(metric.T)}
        return measure_agreement(votes, analyse(votes), [Scored("metric", "Metric", values)]).criteria[0]

    def truth(self) -> dict[str, Floats]:
        """What endless items and raters would give. The last of "controlled" is the effect of length."""
        appeal, length, metric = self.responses(ENDLESS)
        left = self.random.integers(self.size, size=ENDLESS)
        right = (left + self.random.integers(1, self.size, ENDLESS)) % self.size

        def lead(values: Floats) -> Floats:
            return values[np.arange(ENDLESS), left] - values[np.arange(ENDLESS), right]

        chance, other = (expit(sharp * lead(appeal + taste)) for taste, sharp in map(self.raters, [ENDLESS] * 2))
        pairs = bt.pair_design(left, right, self.size)[:, 1:]
        plain, _ = bt.fit_logistic(pairs, chance, np.ones(ENDLESS))
        with_length = sparse.hstack([pairs, lead(np.log2(length + 1))[:, None]]).tocsr()
        fitted, _ = bt.fit_logistic(with_length, chance, np.ones(ENDLESS))
        abilities = np.append(0, fitted[:-1])
        return {
            "agreement": np.where(lead(metric) > 0, chance, 1 - chance).mean(),
            "raters": (chance * other + (1 - chance) * (1 - other)).mean(),
            "correlation": spearmanr(np.append(0, plain), self.metric_mean).statistic,
            "controlled": np.append(abilities - abilities.mean(), fitted[-1]),
        }


def covered(found: CriterionAgreement, truth: dict[str, Floats]) -> Iterator[tuple[str, bool]]:
    [row], [control] = found.scopes[0].measures, found.length_control
    *abilities, effect = truth["controlled"]
    estimates: list[tuple[str, Any, Any]] = [
        ("Agreement with votes", row.with_votes, truth["agreement"]),
        ("Raters' agreement", row.raters, truth["raters"]),
        ("Rank correlation", row.correlation, truth["correlation"]),
        ("Effect of length", control, effect),
        *(("Ability at equal length", each.controlled, abilities[int(each.system)]) for each in control.systems),
    ]
    for name, estimate, value in estimates:
        yield name, estimate.low - 1e-9 <= value <= estimate.high + 1e-9


def coverage(design: Design, studies: int, worlds: int = 10, seed: int = 0) -> dict[str, float]:
    random, hits = np.random.default_rng(seed), defaultdict(list)
    for _ in range(worlds):
        world = World(design.systems, random)
        truth = world.truth()
        for _ in range(studies // worlds):
            for name, hit in covered(world.study(design), truth):
                hits[name].append(hit)
    return {name: float(np.mean(each)) for name, each in hits.items()}
