"""Finds the pairs of systems that people and the protocols put in different orders."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

from scoring.metrics.base import Measure
from scoring.metrics.statistics import paired_test

HUMAN = "human"
TIE = 1e-9


@dataclass(frozen=True)
class Gap:
    """The first system minus the second, with a 95% interval where one can be given."""

    difference: float
    low: float | None
    high: float | None

    @property
    def sign(self) -> int:
        return (self.difference > TIE) - (self.difference < -TIE)

    @property
    def clear(self) -> bool:
        return self.low is not None and self.high is not None and (self.low > 0 or self.high < 0)


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    gaps: dict[str, Gap]  # by judge; the first judge that tells the two apart has `first` ahead

    @property
    def dissenters(self) -> list[str]:
        return [judge for judge, gap in self.gaps.items() if gap.sign < 0]

    @property
    def clearly_differs(self) -> bool:
        return {gap.sign for gap in self.gaps.values() if gap.clear} >= {1, -1}


def pairs(judges: Mapping[str, Mapping[str, Measure]], clusters: Mapping[str, str]) -> list[Pair]:
    """From each judge's measure of each system. Pairs that are ordered differently come first; a tie is no order."""
    found = []
    for two in combinations(dict.fromkeys(system for measures in judges.values() for system in measures), 2):
        both = {judge: measures for judge, measures in judges.items() if all(system in measures for system in two)}
        leads = (measures[two[0]].value - measures[two[1]].value for measures in both.values())
        first, second = two if next((lead for lead in leads if abs(lead) > TIE), 0) >= 0 else two[::-1]
        if both:
            gaps = {judge: _gap(measures[first], measures[second], clusters) for judge, measures in both.items()}
            found.append(Pair(first, second, gaps))
    return sorted(found, key=lambda pair: (not pair.clearly_differs, not pair.dissenters))


def _gap(first: Measure, second: Measure, clusters: Mapping[str, str]) -> Gap:
    if test := paired_test(first, second, clusters):
        return Gap(test.difference, test.low, test.high)
    difference = first.value - second.value
    if first.low is None or first.high is None or second.low is None or second.high is None:
        return Gap(difference, None, None)
    # People ask each system other questions, so the two intervals combine as independent ones (Newcombe's method).
    below = math.hypot(first.value - first.low, second.high - second.value)
    above = math.hypot(first.high - first.value, second.value - second.low)
    return Gap(difference, difference - below, difference + above)
