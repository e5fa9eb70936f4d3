"""How often the 95% intervals on the Metrics tab cover the truth, in seeded simulations.

python -m benchmarks.metric_agreement [--studies 500]

A response's appeal is its system's quality, plus how well the item suits the system, plus a bonus for length. Raters
add their own taste for systems, and differ in how sharply they tell responses apart. The metric sees quality and suit
through noise, and has its own bias for each system.
"""

import argparse

from tests.rigs.metric_agreement import DESIGNS, coverage


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--studies", type=int, default=500, help="for each design, over ten sets of systems")
    studies = parser.parse_args().studies
    for seed, design in enumerate(DESIGNS):
        found = coverage(design, studies, seed=seed)
        if seed == 0:
            print(f"| Design | {' | '.join(found)} |\n|---|{'---|' * len(found)}")
        name = "{} systems, {} items, {} raters, {} votes a pair".format(*design)
        print(f"| {name} | {' | '.join(f'{100 * share:.1f}' for share in found.values())} |", flush=True)


if __name__ == "__main__":
    main()
