"""The planner's power beside that of seeded simulations with item and rater effects.

python -m benchmarks.planned_power [--studies 1000]

The planner gets its correlations and ties from one large simulated pilot. Studies of the size that it asks for are
then simulated, and put through the results page's own tests.
"""

import argparse

from scoring.ranking.planning.terms import Test
from tests.rigs.planned_power import (
    PILOTED,
    SCENES,
    compare,
    from_small_pilots,
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000, help="for each scene and test")
    studies = parser.parse_args().studies
    print("| Design | Pair test: judgments | Planned | Simulated | Rank ranges: judgments | Planned | Simulated |")
    print("|---|" + "---|" * 6)
    for seed, (name, scene) in enumerate(SCENES.items()):
        tests: tuple[Test, ...] = ("pair", "ranking")
        results = [compare(scene, test, studies, seed) for test in tests]
        cells = [f"{size.judgments:,} | {100 * size.power:.1f} | {100 * share:.1f}" for size, share in results]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    print("\n| Design | Pilots with a plan | Median judgments | Simulated |\n|---|---|---|---|")
    for seed, (name, scene) in enumerate(PILOTED.items()):
        share, judgments, power = from_small_pilots(scene, studies // 10, 10, seed)
        print(f"| {name} | {100 * share:.0f} | {judgments:,.0f} | {100 * power:.1f} |", flush=True)


if __name__ == "__main__":
    main()
