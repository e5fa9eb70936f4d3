"""How often the rater checks flag each kind of simulated rater, and how long they take on a million votes."""

import argparse
import time
from dataclasses import replace

from scoring.ranking.raters import check_raters
from tests.rigs.rater_flags import BAD_KINDS, SCENARIOS, Scenario, flag_rates, simulate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=100, help="simulated studies per scenario")
    studies = parser.parse_args().studies
    kinds = ("honest", *BAD_KINDS)
    print(f"| Scenario | {' | '.join(kinds)} |\n|---|{'--:|' * len(kinds)}")
    for name, scenario in SCENARIOS.items():
        rates = flag_rates(scenario, range(studies))
        print(f"| {name} | {' | '.join(f'{rates[kind]:.1%}' if kind in rates else '' for kind in kinds)} |")

    votes, _ = simulate(replace(Scenario(), raters=5000, tasks=67, items=5000, systems=20), seed=0)
    start = time.process_time()
    check_raters(votes)
    print(f"\n{len(votes):,} votes by {len(votes.raters):,} raters: {time.process_time() - start:.2f} s of CPU")


if __name__ == "__main__":
    main()
