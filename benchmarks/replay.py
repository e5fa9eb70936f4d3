"""What adaptive pair choice saves, over several seeds, on real vote files and on simulated ones.

python -m benchmarks.replay [VOTES ...] [--scores FILE ...] [--seeds 5]

A file of scores has the columns item, rater, system, and value or rank, and may have criterion and ranking. Every two
rows that differ only in their system and its score make a vote.

A design that never gets there counts as needing the most that the replay tries. The seconds are those of the
first seed, without starting Python or reading the file.
"""

import argparse
import os
import platform
import time
from pathlib import Path
from statistics import median

import numpy as np
from scipy.special import expit

from scoring.formats.votes import read_votes
from scoring.ranking.adaptive.replay import MOST_JUDGMENTS, replay
from scoring.ranking.adaptive.terms import Goal
from scoring.votes import Vote, Votes
from tests.rigs.paired_scores import paired_scores

GOALS: tuple[Goal, ...] = ("best", "order")


def simulated(systems: int, votes: int, spread: float, seed: int) -> Votes:
    random = np.random.default_rng(seed)
    abilities, left = random.normal(0, spread, systems), random.integers(systems, size=votes)
    right = (left + random.integers(1, systems, size=votes)) % systems
    winners = np.where(random.random(votes) < expit(abilities[left] - abilities[right]), "left", "right")
    return Votes.from_rows(
        Vote(f"s{a}", f"s{b}", won, simulated=True) for a, b, won in zip(left, right, winners, strict=True)
    )


def row(votes: Votes, goal: Goal, seeds: int) -> str:
    started = time.perf_counter()
    found = [replay(votes, goal, 100)]
    seconds = time.perf_counter() - started
    found += [replay(votes, goal, 100, seed) for seed in range(1, seeds)]
    ratios = [(each.adaptive or MOST_JUDGMENTS) / (each.uniform or MOST_JUDGMENTS) for each in found]
    counts = " | ".join(
        "not reached" if count is None else f"{count:,}" for count in (found[0].uniform, found[0].adaptive)
    )
    return f"{counts} | {ratios[0]:.2f} | {median(ratios):.2f} ({min(ratios):.2f}–{max(ratios):.2f}) | {seconds:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--scores", nargs="*", type=Path, default=[])
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    sources = {f"{path.parent.name}/{path.name}": read_votes(path) for path in options.files}
    for path in options.scores:
        sources |= {f"{path.parent.name} {criterion}": votes for criterion, votes in paired_scores(path).items()}
    sources["Simulated, 12 systems, 20,000 votes"] = simulated(12, 20_000, 0.6, 1)
    sources["Simulated, 30 systems, 15,000 votes"] = simulated(30, 15_000, 0.8, 2)
    print(f"{os.cpu_count()} {platform.machine()} cores, Python {platform.python_version()}")
    print("| Votes | Goal | Even | Adaptive | Ratio | Median (range) over seeds | Seconds |\n|---|" + "---|" * 6)
    for name, votes in sources.items():
        for goal in GOALS:
            print(f"| {name} | `{goal}` | {row(votes, goal, options.seeds)} |", flush=True)


if __name__ == "__main__":
    main()
