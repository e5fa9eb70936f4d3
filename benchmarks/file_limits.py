"""Runs the commands on files just past each limit, and just within it, under a cap of 2 GB of memory.

python -m benchmarks.file_limits [PART_OF_A_NAME ...]
"""

import gzip
import os
import resource
import subprocess
import sys
import zipfile
from collections.abc import Iterable
from itertools import chain, repeat
from pathlib import Path
from tempfile import TemporaryDirectory

from scoring.formats import limits, score_table
from tests.rigs.workbooks import MEGABYTE, Make, archive, batches, shared_row, workbook

CAP = 2_000_000 * 1024
MOST_TASKS = 250_000  # in a pairwise study
VOTES = "left,right,winner\n"
RANK, PASSAGES = "rank {0}", "score {0} {0}.answers --metric squad"
DIALOGUES, SPANS = "study create {0}.pairwise", "study create {0}.span"


def text(*parts: str | Iterable[str]) -> Make:
    def make(path: Path) -> None:
        with gzip.open(path, "wb", compresslevel=1) as file:
            for part in parts:
                file.writelines(batches([part] if isinstance(part, str) else part))

    return make


def filler(piece: str, megabytes: int) -> Iterable[str]:
    return repeat(piece * (MEGABYTE // len(piece.encode())), megabytes)


def numbered(template: str, count: int) -> Iterable[str]:
    return (template.replace("@", str(number)) for number in range(count))


def cases() -> dict[str, tuple[str, Make]]:
    rows, votes, most = limits.MAX_ROWS, limits.MAX_VOTES, limits.MAX_MEGABYTES - 1
    aliases = "".join(f"a{level + 1}: &a{level + 1} [{f'*a{level},' * 9}]\n" for level in range(12))
    squad, end = (
        '{"data": [{"paragraphs": [',
        '{"context": "a", "qas": [{"id": "z", "question": "b", "answers": ["a"]}]}]}]}',
    )
    paragraph = '{"context": "WORDS", "qas": [{"id": "@", "question": "b", "answers": ["a"]}]},'
    question = '{"id": "@", "question": "b", "answers": ["a"]},'
    vote_line = '{"left": "x", "right": "y", "winner": "tie"}\n'
    return {
        "past: gzip of 3 GB": (RANK, text(filler("a", 3000))),
        "past: zip of 1 GB": (RANK, archive([("a.csv", filler("a", 1000))])),
        "past: zip by bzip2": (RANK, archive([("a.csv", filler("a", 100))], zipfile.ZIP_BZIP2)),
        "past: zip of many files": (RANK, archive((str(number), ()) for number in range(110_000))),
        "past: one cell": (RANK, text(VOTES, "😀", filler("a", most))),
        "past: one row of commas": (RANK, text(VOTES, filler(",", most))),
        "past: one row of lines": (RANK, text(VOTES, filler('"ab\n",', most))),
        "past: empty rows": (RANK, text(VOTES, filler("\n", most))),
        "past: tiny rows": (RANK, text(VOTES, filler("x,y,tie\n", most))),
        "past: tiny records": (RANK, text(repeat(vote_line, votes + 2))),
        "past: short rows under a wide header": (PASSAGES, text("context", numbered(",c@", 16_000), filler("\na", 1))),
        "past: one JSON string": (PASSAGES, text('{"context": "😀', filler("a", most), '"}')),
        "past: one JSON list": (PASSAGES, text('{"data": [', filler("[],", most), "[]]}")),
        "past: JSON nesting": (PASSAGES, text(filler("[", most))),
        "past: JSON digits": (PASSAGES, text('{"id": ', filler("9", most), "}")),
        "past: xlsx shared texts": (RANK, workbook(strings=filler("<si><t>a</t></si>", most))),
        "past: xlsx one text in every cell": (
            RANK,
            workbook(repeat(shared_row(3, 4, 0, *[5] * 1000), 100), ["<si><t>", *filler("a", 1), "</t></si>"]),
        ),
        "past: xlsx one row": (RANK, workbook(chain(["<row>"], filler("<c/>", most), ["</row>"]))),
        "past: xlsx styles": (RANK, workbook(styles=filler("<xf/>", most))),
        "past: xlsx far row": (RANK, workbook(['<row r="999999999999"/>'])),
        "past: xlsx far cells": (RANK, workbook(numbered('<row><c r="XFD2"/></row>', rows))),
        "past: YAML aliases": ("study check {}", text("a0: &a0 [x]\n", aliases)),
        "past: YAML nesting": ("study check {}", text("a: ", "[" * 900_000)),
        "past: YAML size": ("study check {}", text(filler("a: b\n", most))),
        "within: votes": (
            RANK,
            text("item,rater,seconds,", VOTES, *(numbered(f"@,@,@.{n},x,y,a\n", rows) for n in range(votes // rows))),
        ),
        "within: xlsx votes": (RANK, workbook(repeat(shared_row(3, 4, 0), 1_000_000))),
        "within: long passages": (
            PASSAGES,
            text(squad, numbered(paragraph.replace("WORDS", "😀@" + " a" * 4950), most * 100), end),
        ),
        "within: questions": (
            PASSAGES,
            text(squad, '{"context": "a", "qas": [', numbered(question, rows - 9), "]},", end),
        ),
        "within: rows of questions": (PASSAGES, text("id,context,question,answer\n", numbered("@,a @,b,a\n", rows))),
        "within: dialogues": (DIALOGUES, text("context,x,y\n", numbered("a @,b @,c @\n", MOST_TASKS))),
        "within: passages of a study": (SPANS, text("context\n", numbered("a @\n", rows))),
        "within: scores": (
            "leaderboard {} --rule single",
            text("system,f1\n", numbered("s@,@\n", score_table.MAX_SYSTEMS)),
        ),
        "within: calendars": (
            "dataflow run {} --json",
            text(numbered('{"id": "@", "turns": [{"program": "Today()"}]}\n', rows)),
        ),
    }


def run(command: str, path: Path) -> str:
    Path(f"{path}.answers").write_text('{"0": "a"}')
    for kind in ("pairwise", "span"):
        Path(f"{path}.{kind}").write_text(f"slug: a\nkind: {kind}\ndata: {path.name}\n")
    process = subprocess.Popen(
        [Path(sys.executable).with_name("juryroom"), *(word.format(path) for word in command.split())],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"JURYROOM_HOME": f"{path}.home"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
    )
    said = process.stderr.read() if process.stderr else ""
    _, status, usage = os.wait4(process.pid, 0)
    outcome = said.strip().rpartition("\n")[2][:150] if status else "read"
    return f"{usage.ru_utime + usage.ru_stime:5.1f} s {usage.ru_maxrss / 1024:5.0f} MB  {outcome}"


def main(wanted: list[str]) -> None:
    for name, (command, make) in cases().items():
        if any(part in name for part in wanted or [""]):
            with TemporaryDirectory() as folder:
                make(path := Path(folder, "file"))
                print(f"{name:38}", run(command, path), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
