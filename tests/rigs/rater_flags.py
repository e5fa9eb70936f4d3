"""Simulated raters, careful or not, and how often they are flagged."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from scoring.ranking.raters import check_raters
from scoring.votes import Votes

BAD_KINDS = ("always-left", "speeder", "random", "contrarian", "longer", "cant-tell")


@dataclass(frozen=True)
class Scenario:
    criteria: int = 3
    timed: bool = True
    raters: int = 120
    tasks: int = 30
    items: int = 200
    systems: int = 4
    bad_share: float = 0.25
    clarity: float = 1.0  # scales the differences between responses
    side_spread: float = 0.25  # of honest raters' side preference, in log odds
    speed_spread: float = 0.4  # of honest raters' log time


SCENARIOS = {
    "three criteria": Scenario(),
    "one criterion": Scenario(criteria=1),
    "three criteria, no times": Scenario(timed=False),
    "one criterion, no times": Scenario(criteria=1, timed=False),
    "no bad raters": Scenario(criteria=1, bad_share=0),
    "little overlap": Scenario(criteria=1, items=20_000),
    "close responses": Scenario(criteria=1, clarity=0.4),
    "clear responses": Scenario(criteria=1, clarity=2),
    "varied honest raters": Scenario(criteria=1, side_spread=0.4, speed_spread=0.55),
    "24 raters": Scenario(criteria=1, raters=24, items=40),
    "10 tasks each": Scenario(criteria=1, tasks=10, items=70),
    "300 tasks each": Scenario(criteria=1, tasks=300, raters=48, items=800),
}


def simulate(scenario: Scenario, seed: int) -> tuple[Votes, list[str]]:
    """The votes, and each rater's kind. Arrays are indexed by rater, task and criterion."""
    rng = np.random.default_rng(seed)
    raters, systems, items = scenario.raters, scenario.systems, scenario.items
    screens, shape = (raters, scenario.tasks, 1), (raters, scenario.tasks, scenario.criteria)
    bad = round(scenario.bad_share * raters)
    kinds = [BAD_KINDS[index % len(BAD_KINDS)] for index in range(bad)] + ["honest"] * (raters - bad)
    kind = np.array(kinds)[:, None, None]

    # Longer responses are somewhat better, and a response's criteria share most of its quality.
    size = rng.normal(size=(items, systems, 1))
    quality = np.linspace(-0.8, 0.8, systems)[:, None] + 0.4 * size + rng.normal(0, 0.7, size.shape)
    quality = scenario.clarity * (quality + rng.normal(0, 0.3, (items, systems, scenario.criteria)))
    length = np.round(150 * np.exp(0.5 * size[..., 0]))
    item = np.array([rng.choice(items, scenario.tasks, replace=False) for _ in kinds])[..., None]
    left = rng.integers(systems, size=screens)
    right = (left + rng.integers(1, systems, size=screens)) % systems
    criterion = np.arange(scenario.criteria)

    def trait(spread: float) -> np.ndarray:
        return rng.normal(0, spread, (raters, 1, 1))

    # Most answers on a screen repeat one impression of it, which makes its criteria correlated.
    draw = np.where(rng.random(shape) < 0.8, rng.random(screens), rng.random(shape))
    gap = quality[item, left, criterion] - quality[item, right, criterion]
    chance = expit(np.exp(trait(0.3)) * gap + trait(scenario.side_spread))
    honest = np.where(np.abs(draw - chance) < 0.04, 0.5, draw < chance)
    slip = rng.random(screens) < 0.03  # even a bad rater breaks the pattern now and then
    behaviour = {
        "always-left": ~slip,
        "speeder": draw < 0.5,
        "random": draw < 0.5,
        "contrarian": 1 - honest,
        "longer": (length[item, left] > length[item, right]) ^ slip,
        "cant-tell": np.where(slip, honest, 0.5),
    }
    score = np.select([kind == name for name in behaviour], [1.0 * b for b in behaviour.values()], honest)
    pace = np.where(kind == "speeder", 5 * np.exp(trait(0.3)), 30 * np.exp(trait(scenario.speed_spread)))
    seconds = pace * rng.lognormal(0, 0.5, screens) if scenario.timed else np.array(np.nan)

    def column(values: np.ndarray, dtype: type = np.int32) -> np.ndarray:
        return np.broadcast_to(values, shape).astype(dtype).ravel()

    def names(prefix: str, count: int) -> tuple[str, ...]:
        return tuple(f"{prefix}{index:06}" for index in range(count))

    votes = Votes(
        systems=names("system", systems),
        items=names("item", items),
        criteria=names("criterion", scenario.criteria),
        raters=names("rater", raters),
        left=column(left),
        right=column(right),
        item=column(item),
        criterion=column(criterion),
        rater=column(np.arange(raters)[:, None, None]),
        score=column(score, float),
        seconds=column(seconds, float),
        left_length=column(length[item, left], float),
        right_length=column(length[item, right], float),
        simulated=True,
    )
    return votes, kinds


def flag_rates(scenario: Scenario, seeds: range) -> dict[str, float]:
    """The share of each kind of rater who got any flag."""
    seen: Counter[str] = Counter()
    flagged: Counter[str] = Counter()
    for seed in seeds:
        votes, kinds = simulate(scenario, seed)
        seen.update(kinds)
        flagged.update(kind for kind, check in zip(kinds, check_raters(votes), strict=True) if check.flags)
    return {kind: flagged[kind] / count for kind, count in seen.items()}
