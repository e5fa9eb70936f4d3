"""Tests, intervals and rank ranges with few items or raters, and the interval of whichever system comes first.

python -m benchmarks.few_clusters [--studies 500]
"""

import argparse

from tests.rigs.few_clusters import FEW, LEADERS, TIES, USUAL, among_equals, measure, power
from tests.rigs.rankings import Design


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=500, help="for each row")
    studies = parser.parse_args().studies
    print("| Items | Raters | Votes a task | Effects | False test | Coverage | Range too narrow | Power |")
    print("|---" * 8 + "|")
    for seed, (design, effects) in enumerate(FEW):
        found = measure(among_equals(design), effects, studies, seed)
        shares = (found.false_tests, found.coverage, found.narrowed, power(design, effects, studies, seed))
        cells = [design.items, f"{design.raters}{' uneven' * design.uneven}", design.ratings]
        cells += [f"{effects.item}, {effects.rater}", *(f"{100 * share:.1f}" for share in shares)]
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
    print("\n| Systems | Coverage | Of the leader |\n|---|---|---|")
    for seed, (name, abilities) in enumerate(LEADERS.items()):
        found = measure(Design(len(abilities), 54, 60, 1, ties=TIES, abilities=abilities), USUAL, studies, seed)
        print(f"| {name} | {100 * found.coverage:.1f} | {100 * found.leader_coverage:.1f} |", flush=True)


if __name__ == "__main__":
    main()
