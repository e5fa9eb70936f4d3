"""Whether adaptive studies stay honest, in seeded simulations with item and rater effects.

python -m benchmarks.adaptive_studies [--studies 400] [--only TEXT]

Each study is steered and stopped by `next_step`, as a live one is, and then analysed as its results page would be.
"""

import argparse
import math

from tests.rigs.adaptive_studies import (
    SCENES,
    measure,
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=400, help="for each scene")
    parser.add_argument("--only", default="", help="the scenes whose names have this text")
    options = parser.parse_args()
    columns = "Has a verdict | False lead | False test | Coverage | Of the leader | After a stop | Median judgments"
    print(f"| Systems | {columns} |")
    print("|---|" + "---|" * 7)
    for seed, (name, scene) in enumerate(SCENES.items()):
        if options.only in name:
            *shares, judgments = measure(scene, options.studies, seed)
            cells = [
                *("" if math.isnan(share) else f"{100 * share:.1f}" for share in shares),
                f"{judgments:,.0f} of {scene.budget:,}",
            ]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
