"""Reruns a study on its own votes, with even and with adaptive pair choice, to show what steering saves.

A judgment of a pair is one of that pair's real votes, drawn with replacement. The truth is the fit on all votes.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scoring.errors import InputError
from scoring.ranking.adaptive.policy import pair_shares, quick_fit
from scoring.ranking.adaptive.terms import MOST_SYSTEMS, Goal, batch_size
from scoring.ranking.analysis import one_criterion
from scoring.ranking.bradley_terry import fit_abilities
from scoring.ranking.comparisons import Comparisons, Floats
from scoring.votes import Votes
from scoring.wording import counted

RIGHT_SHARE = 0.9
EVEN_JUDGMENTS = 8000
MOST_JUDGMENTS = 200_000
HOLDS_FOR = 3  # "from then on" is checked up to this many times the judgments
# The even design's share of misordered pairs takes one fit a run, so it can afford to be known better.
MORE_EVEN_RUNS = 4  # times as many
# Few systems have few pairs to average over, so the same runs would give far rougher figures. They are also cheap.
FEWEST_CELLS = {"best": 50_000, "order": 150_000}
ENOUGH_RUNS = 1000
MOST_CELLS = 20_000_000  # runs times systems squared; each takes about 100 bytes
FEW_VOTES = 30  # on a pair
SAME = 1e-7  # abilities this close are a tie


class Replay(NamedTuple):
    criterion: str
    best: str
    uniform: int | None  # None if MOST_JUDGMENTS were not enough
    adaptive: int | None
    misordered: float | None  # for `order`: the share of pairs that both numbers reach
    warnings: list[str]


def replay(votes: Votes, goal: Goal, runs: int, seed: int = 0, criterion: str | None = None) -> Replay:
    name, part = one_criterion(votes, criterion)
    group = part.groups[0]
    _check_size(group.size, runs)
    runs = max(runs, min(FEWEST_CELLS[goal] // group.size**2, ENOUGH_RUNS))
    warnings = []
    if criterion is None and len(votes.criteria) > 1:
        warnings.append(f"The votes have several criteria. This replays {name!r}; choose another with --criterion.")
    if group is not part:
        warnings.append(f"No votes link all the systems, so this replays the largest group, of {group.size}.")
    met = group.wins + group.wins.T
    if (typical := np.median(met[met > 0])) < FEW_VOTES:
        warnings.append(
            f"A typical pair has only {counted(round(typical), 'vote')}. The replay draws these again and again, "
            "so steering gains less here than it would with fresh ones."
        )
    truth = fit_abilities(group.wins)
    even, steered = np.random.default_rng(seed).spawn(2)
    misordered = None
    if goal == "best":
        uniform = _right_from(_course(group, None, runs, even), truth)
        adaptive = _right_from(_course(group, goal, runs, steered), truth)
    else:
        uniform = EVEN_JUDGMENTS
        studies = _Studies(group, min(MORE_EVEN_RUNS * max(runs, 100), MOST_CELLS // group.size**2), even)
        studies.judge(uniform, studies.even_shares)
        misordered = _misordered(quick_fit(studies.wins).abilities, truth)
        adaptive = _reaches(_course(group, goal, runs, steered), truth, misordered)
        if not misordered:
            warnings.append(
                f"The even design makes no mistake at {uniform:,} judgments, and may need far fewer, "
                "so these two numbers overstate the saving."
            )
    for design, judgments in (("even", uniform), ("adaptive", adaptive)):
        if judgments is None:
            warnings.append(f"The {design} design didn't get there within {MOST_JUDGMENTS:,} judgments.")
    return Replay(name, group.systems[truth.argmax()], uniform, adaptive, misordered, warnings)


def _check_size(systems: int, runs: int) -> None:
    if systems > MOST_SYSTEMS:
        raise InputError(f"The votes compare {systems:,} systems, and an adaptive study takes at most {MOST_SYSTEMS}.")
    if not 1 <= runs <= MOST_CELLS // systems**2:
        raise InputError(f"With {systems} systems, ask for between 1 and {MOST_CELLS // systems**2:,} runs.")


class _Studies:
    """The wins so far of many studies that draw on the same votes."""

    def __init__(self, votes: Comparisons, runs: int, random: np.random.Generator) -> None:
        self.random = random
        met = votes.wins + votes.wins.T
        self.available = met > 0
        self.first, self.second = np.nonzero(np.triu(met))
        won = votes.tally(votes.score == 1) + votes.tally(votes.score == 0).T
        outcomes = np.stack([won, met - won - won.T, won.T], axis=-1)[self.first, self.second]
        self.chances = outcomes / outcomes.sum(axis=1, keepdims=True)
        self.even_shares = np.full((runs, len(self.first)), 1 / len(self.first))
        self.wins = np.zeros((runs, votes.size, votes.size))
        self.ties = np.zeros(runs)

    def judge(self, judgments: int, shares: Floats) -> None:
        counts = self.random.multinomial(judgments, shares)
        run, pair = np.nonzero(counts)
        won, tied, lost = self.random.multinomial(counts[run, pair], self.chances[pair]).T
        self.wins[run, self.first[pair], self.second[pair]] += won + tied / 2
        self.wins[run, self.second[pair], self.first[pair]] += lost + tied / 2
        self.ties += np.bincount(run, tied, len(self.ties))


def _course(
    votes: Comparisons, goal: Goal | None, runs: int, random: np.random.Generator
) -> Iterator[tuple[int, Floats]]:
    """The judgments so far and every run's abilities, at each refit. Without a goal, pairs are drawn evenly."""
    studies = _Studies(votes, runs, random)
    judgments, shares, abilities = 0, studies.even_shares, None
    while judgments < MOST_JUDGMENTS:
        batch = min(batch_size(judgments, votes.size), MOST_JUDGMENTS - judgments)
        studies.judge(batch, shares)
        judgments += batch
        fit = quick_fit(studies.wins, abilities)
        abilities = fit.abilities
        yield judgments, abilities
        if goal:
            shares = pair_shares(fit, studies.ties / judgments, goal, studies.available)


def _right_from(course: Iterator[tuple[int, Floats]], truth: Floats) -> int | None:
    is_best, since = truth > truth.max() - SAME, None
    for judgments, abilities in course:
        # A run in which several systems share the lead is right by the share of them that are best.
        leads = abilities > abilities.max(axis=1, keepdims=True) - SAME
        if np.mean((leads & is_best).sum(axis=1) / leads.sum(axis=1)) < RIGHT_SHARE - SAME:
            since = None
        elif since is None:
            since = judgments
        elif judgments >= HOLDS_FOR * since:
            break
    return since


def _misordered(abilities: Floats, truth: Floats) -> float:
    """The mean share of pairs in the wrong order. A tie in a run is half wrong; one in the truth can't be wrong."""
    better, worse = np.nonzero(truth[:, None] > truth + SAME)
    lead = abilities[:, better] - abilities[:, worse]
    wrong = np.count_nonzero(lead < -SAME) + np.count_nonzero(np.abs(lead) <= SAME) / 2
    return float(wrong / (abilities.size * (len(truth) - 1) / 2))


def _reaches(course: Iterator[tuple[int, Floats]], truth: Floats, target: float) -> int | None:
    """Read off a straight line between the two refits on either side."""
    before = None
    for judgments, abilities in course:
        share = _misordered(abilities, truth)
        if share <= target:
            return round(np.interp(target, (share, before[1]), (judgments, before[0]))) if before else judgments
        before = judgments, share
    return None
