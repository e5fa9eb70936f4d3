"""Per-item fits beside a loop over choix.ep_pairwise, on the same votes.

python -m benchmarks.per_item [VOTES ...]
"""

import argparse
import time
from collections import defaultdict
from itertools import combinations
from pathlib import Path

import choix
import numpy as np

from scoring.formats.votes import read_votes
from scoring.ranking.comparisons import Comparisons
from scoring.ranking.per_item import fit_items
from scoring.votes import UNKNOWN, Vote, Votes

# Systems, items, and votes for each pair on each item.
STUDIES = [(3, 150, 12), (3, 300, 3), (4, 300, 1), (8, 100, 3)]

Abilities = dict[tuple[str, str, str], float]  # by criterion, item and system


def simulate(systems: int, items: int, ratings: int) -> Votes:
    random = np.random.default_rng(0)
    rows = []
    for item in range(items):
        ability = random.normal(0, 1, systems)
        for pair in combinations(range(systems), 2):
            for _ in range(ratings):
                left, right = random.permutation(pair)
                winner = "left" if ability[left] - ability[right] > random.logistic() else "right"
                rows.append(Vote(f"system-{left}", f"system-{right}", winner, f"item-{item}"))
    return Votes.from_rows(rows)


def time_ours(votes: Votes) -> tuple[float, Abilities]:
    start, abilities = time.perf_counter(), {}
    for code, criterion in enumerate(votes.criteria):
        for rows in fit_items(Comparisons.of(votes, votes.criterion == code), criterion, votes.items, seed=0):
            abilities.update({(criterion, row.item, row.system): row.ability for row in rows})
    return time.perf_counter() - start, abilities


def time_choix(votes: Votes) -> tuple[float, Abilities]:
    """Only its fits are timed. It takes no ties, fits no position bias and gives no ranks."""
    cells = defaultdict(list)
    for vote in np.flatnonzero((votes.score != 0.5) & (votes.item != UNKNOWN)):
        sides = (votes.systems[votes.left[vote]], votes.systems[votes.right[vote]])
        cell = (votes.criteria[votes.criterion[vote]], votes.items[votes.item[vote]])
        cells[cell].append(sides if votes.score[vote] else sides[::-1])
    seconds, abilities = 0.0, {}
    for cell, outcomes in cells.items():
        systems = sorted({system for outcome in outcomes for system in outcome})
        data = [(systems.index(winner), systems.index(loser)) for winner, loser in outcomes]
        start = time.perf_counter()
        means, _ = choix.ep_pairwise(len(systems), data, alpha=1.0)
        seconds += time.perf_counter() - start
        abilities.update({(*cell, system): mean for system, mean in zip(systems, means, strict=True)})
    return seconds, abilities


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, metavar="VOTES", help="also time these")
    studies = {"{} systems, {} items, votes per pair: {}".format(*study): simulate(*study) for study in STUDIES}
    studies |= {str(path): read_votes(path) for path in parser.parse_args().files}
    for warm_up in (time_ours, time_choix):  # imports are not timed
        warm_up(simulate(2, 1, 1))
    for name, votes in studies.items():
        (seconds, ours), (peer, theirs) = time_ours(votes), time_choix(votes)
        gap = np.mean([abs(ours[key] - theirs[key]) for key in theirs])
        print(
            f"{name}: {seconds:.3f} s, choix {peer:.2f} s ({peer / seconds:.0f} times as fast); "
            f"abilities differ by {gap:.3f} on average"
        )


if __name__ == "__main__":
    main()
