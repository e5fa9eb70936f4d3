"""One refit of a running study: the stopping rule's finding, and the shares of the next judgments."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from scoring.ranking.adaptive.policy import Flags, pair_shares, quick_fit
from scoring.ranking.adaptive.stopping import check_rule
from scoring.ranking.adaptive.terms import Goal, StoppingCheck
from scoring.ranking.comparisons import Comparisons
from scoring.votes import Votes

Names = tuple[str, str]


class Step(NamedTuple):
    check: StoppingCheck
    shares: dict[Names, float]


def next_step(votes: Votes, systems: Sequence[str], open_pairs: Iterable[Names], goal: Goal, margin: float) -> Step:
    """`votes` are on one criterion. `systems` are all that take part, sorted, and so are each open pair's names."""
    counted = Comparisons.of(votes, np.ones(len(votes), dtype=bool))
    check = check_rule(counted, systems, goal, margin)
    code = {name: index for index, name in enumerate(systems)}
    available = _marked(open_pairs, code)
    if not available.any():
        return Step(check, {})
    voted = np.array([code[name] for name in counted.systems], dtype=np.intp)
    wins = np.zeros(available.shape)
    wins[np.ix_(voted, voted)] = counted.wins
    ties = np.array(np.count_nonzero(votes.score == 0.5) / max(len(votes), 1))
    shares = pair_shares(quick_fit(wins), ties, goal, available, _marked(check.equal, code))
    names = [(systems[first], systems[second]) for first, second in np.argwhere(np.triu(available))]
    return Step(check, dict(zip(names, shares.tolist(), strict=True)))


def _marked(pairs: Iterable[Names], code: Mapping[str, int]) -> Flags:
    marks = np.zeros((len(code), len(code)), dtype=bool)
    for one, other in pairs:
        marks[code[one], code[other]] = marks[code[other], code[one]] = True
    return marks
