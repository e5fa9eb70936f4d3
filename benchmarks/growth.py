"""Whether import, pages, fit and export grow faster than the data, from the usual size to ten times that.

python -m benchmarks.growth [--set-up sqlite|postgresql] [--study NAME]

The usual size is 273 items, which in a pairwise study of 4 systems makes 14,742 votes. Every judgment is simulated.
Times are processor time, PostgreSQL's included, so other work on the machine hardly changes them. It needs Linux.
"""

import argparse
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from benchmarks.installation import SET_UPS, scratch_installation
from juryroom.startup import prepare_installation
from tests.rigs.studies import WRITERS

# For ten times the data. The room is for sorting's n log n, and for caches that hold less of the larger study.
MOST_GROWTH = {"ms": 15, "MB": 2}
NEGLIGIBLE = {"ms": 20, "MB": 8}


def enter(environment: dict[str, str]) -> None:
    os.environ.clear()
    # The time of PostgreSQL's parallel workers would go uncounted, and idle BLAS threads spin.
    os.environ.update(environment, PGOPTIONS="-c max_parallel_workers_per_gather=0", OPENBLAS_NUM_THREADS="1")
    prepare_installation()


def measure(name: str) -> list[list[tuple[str, str, float]]]:
    from benchmarks import growth_steps  # its models need Django set up

    return growth_steps.measure(name)


def report(usual: list[tuple[str, str, float]], tenfold: list[tuple[str, str, float]]) -> bool:
    """Says whether anything grew too fast."""
    missed = False
    for (label, unit, small), (_, _, large) in zip(usual, tenfold, strict=True):
        too_fast = unit in MOST_GROWTH and large > max(MOST_GROWTH[unit] * small, NEGLIGIBLE[unit])
        digits = 1 if unit == "MB" or large < 20 else 0
        figures = f"{small:9,.{digits}f} {large:9,.{digits}f} {unit:4} " + (
            f"x{large / small:4.1f}" if unit != "MB" else ""
        )
        print(f"  {label:36}{figures}{'  TOO FAST' * too_fast}", flush=True)
        missed |= too_fast
    return missed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--set-up", choices=SET_UPS, help="Both, by default.")
    parser.add_argument("--study", choices=WRITERS, action="append", help="All, by default.")
    options = parser.parse_args()
    missed = False
    for set_up in [options.set_up] if options.set_up else SET_UPS:
        with (
            scratch_installation(set_up) as installation,
            ProcessPoolExecutor(1, get_context("spawn"), enter, (installation.environment,)) as inside,
        ):
            for name in options.study or WRITERS:
                print(f"{name} on {set_up}, SIMULATED, at the usual size and at ten times that:", flush=True)
                missed |= report(*inside.submit(measure, name).result())
    sys.exit(missed)


if __name__ == "__main__":
    main()
