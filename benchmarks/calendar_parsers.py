"""Scores calendar parsers on DFEE's samples, and on each half of the oracle's dialogues.

    python -m benchmarks.calendar_parsers FOLDER [SPEC...] [--limit N]

The rules were developed on the samples and on the oracle's 1st, 3rd, 5th… dialogues, so only the others are held out.
"""

import argparse
import os
import platform
from pathlib import Path

from scoring.dataflow.evaluation import evaluate
from scoring.dataflow.files import read_benchmark
from scoring.dataflow.report import summarise
from scoring.systems import load_system


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folder", type=Path)
    options.add_argument("specs", nargs="*", default=["rules"])
    options.add_argument("--limit", type=int, help="dialogues of each part")
    given = options.parse_args()
    oracle = read_benchmark(given.folder / "oracle.jsonl")
    parts = {
        "samples": read_benchmark(given.folder / "samples"),
        "oracle, seen": oracle[::2],
        "oracle, held out": oracle[1::2],
    }
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for spec in given.specs:
        parser = load_system(spec)
        for name, dialogues in parts.items():
            report = summarise([evaluate(dialogue, parser) for dialogue in dialogues[: given.limit]])
            row = report.rows[0]
            interval = "" if row.low is None else f" ({row.low:.1f} to {row.high:.1f})"
            print(
                f"{spec}, {name}: {row.turns} turns, execution {row.execution_accuracy:.1f}{interval}, calendar "
                f"{row.calendar_accuracy:.1f}, exact {row.exact_match:.1f}, {report.errors} faulty, "
                f"{row.median_ms:.1f} ms a turn"
            )


if __name__ == "__main__":
    main()
