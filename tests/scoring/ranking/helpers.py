import numpy as np
from scipy.special import expit

from scoring.ranking.analysis import analyse
from scoring.votes import Vote, Votes


def record(first, second, wins=0, losses=0, ties=0, **fields):
    """Votes with `first` on the left."""
    winners = ["left"] * wins + ["right"] * losses + ["tie"] * ties
    return [Vote(first, second, winner, **fields) for winner in winners]


def study(abilities, items=30, raters=10, bias=0.0, seed=0, **fields):
    """Each rater judges one random pair on each item."""
    random, rows = np.random.default_rng(seed), []
    for item in range(items):
        for rater in range(raters):
            left, right = (list(abilities)[code] for code in random.permutation(len(abilities))[:2])
            won = random.random() < expit(bias + abilities[left] - abilities[right])
            rows.append(Vote(left, right, "left" if won else "right", f"i{item}", rater=f"r{rater}", **fields))
    return rows


def analysed(rows, **options):
    return analyse(Votes.from_rows(rows), **options)


def result_of(rows, **options):
    (result,) = analysed(rows, **options).criteria
    return result


def systems_of(rows, **options):
    return {system.system: system for system in result_of(rows, **options).systems}
