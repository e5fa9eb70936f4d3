"""How often the 95% intervals cover the truth, in seeded simulations of many designs.

python -m benchmarks.coverage_study [--studies 400]
"""

import argparse

from tests.rigs.rankings import (
    DESIGNS,
    EFFECTS,
    coverage,
    visible,
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=400, help="for each design and kind of effect")
    studies = parser.parse_args().studies
    print(f"| Design | {' | '.join(EFFECTS)} |\n|---|{'---|' * len(EFFECTS)}")
    for seed, (name, design) in enumerate(DESIGNS.items()):
        kinds = {visible(design, effects) for effects in EFFECTS.values()}
        found = {effects: coverage(design, effects, studies, seed) for effects in kinds}
        cells = [f"{100 * found[visible(design, effects)]:.1f}" for effects in EFFECTS.values()]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
