"""The calendar engine's agreement with DFEE, its coverage of SMCalFlow, and its time per turn.

python -m benchmarks.dataflow [FOLDER]

FOLDER holds DFEE's samples/, oracle.jsonl, oracle-2.jsonl and smcalflow_calendar.jsonl. Without it,
only the time on generated
calendars is measured. DFEE itself can't be installed as a library, so it does not run beside this.
"""

import argparse
import os
import platform
import random
import statistics
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import timedelta
from pathlib import Path

from scoring.dataflow.calendars import DEFAULT_NOW, Calendar, Event
from scoring.dataflow.conversation import Conversation, Execution
from scoring.dataflow.dialogues import Dialogue, Turn, own_programs
from scoring.dataflow.evaluation import evaluate
from scoring.dataflow.files import read_benchmark
from scoring.dataflow.registry import FUNCTIONS
from scoring.formats.records import read_records
from scoring.formats.source import open_source

PROGRAMS = (
    "CreateEvent(AND(has_subject(swim), starts_at(NextDOW(FRIDAY)), has_duration(toHours(1))))",
    "ModifyEventRequest(starts_at(NumberPM(7)))",
    "GTf(size(FindEvents(AND(starts_at(Tomorrow()), at_time(Afternoon())))), 0)",
    "do(Let(x0, FindEvents(has_subject(swim))), UpdateEvent($x0, starts_at(adjustByPeriod(:start($x0), toDays(1)))))",
    "DeleteEvent(refer(Event?()))",
)


def timed(name: str, dialogues: Iterable[Dialogue]) -> list[Execution]:
    """Each time covers all of `Conversation.run`: parsing, executing, the graph and the calendar's difference."""
    executions, wall, processor = [], [], []
    for dialogue in dialogues:
        conversation = dialogue.conversation()
        for turn in dialogue.turns:
            starts = time.perf_counter(), time.process_time()
            execution = conversation.run(turn.program)
            processor.append(1000 * (time.process_time() - starts[1]))
            wall.append(1000 * (time.perf_counter() - starts[0]))
            executions.append(execution.model_copy(update={"graph": ()}))
    print(
        f"{name}: {len(wall):,} turns; median {statistics.median(wall):.2f} ms, 95th percentile "
        f"{statistics.quantiles(wall, n=20)[-1]:.2f} ms; median CPU time {statistics.median(processor):.2f} ms"
    )
    return executions


def agreement(path: Path) -> None:
    dialogues = read_benchmark(path)
    programs = own_programs(dialogues)
    turns = [turn for dialogue in dialogues for turn in evaluate(dialogue, programs).turns]
    timed(path.name, dialogues)
    calendars, whole = sum(turn.same_calendar for turn in turns), sum(turn.correct for turn in turns)
    print(f"  the same calendar in {calendars} of {len(turns)}, and also the same reply in {whole}")


def calendar_turns(path: Path) -> Iterator[Dialogue]:
    for record in read_records(open_source(path)):
        turns = [Turn(program=turn["program"]) for turn in record.values("turns") if turn["calendar"]]
        yield Dialogue(id=record.text("dialogue_id"), auto_confirm=False, turns=tuple(turns))


def coverage(path: Path) -> None:
    executions = timed(path.name, calendar_turns(path))
    faults = Counter(each.error.kind for each in executions if each.error)
    covered = len(executions) - faults["syntax"] - faults["unknown"]
    print(f"  {covered:,} ({covered / len(executions):.2%}) parse and use only the {len(FUNCTIONS)} functions known")
    print(f"  located errors: {dict(faults)}")


def generated(events: int) -> Dialogue:
    """Hour-long events, spread over the working hours of a year around now."""
    chance = random.Random(0)
    starts = [
        DEFAULT_NOW + timedelta(days=chance.randint(-180, 180), hours=chance.randint(1, 9)) for _ in range(events)
    ]
    calendar = Calendar(events=tuple(Event(subject="call", start=at, end=at + timedelta(hours=1)) for at in starts))
    return Dialogue(
        id="generated", initial_calendar=calendar, turns=tuple(Turn(program=each) for each in PROGRAMS * 20)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    folder = parser.parse_args().folder
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    Conversation().run("Today()")  # builds the parser, once in a process
    if folder:
        agreement(folder / "samples")
        agreement(folder / "oracle.jsonl")
        agreement(folder / "oracle-2.jsonl")
        coverage(folder / "smcalflow_calendar.jsonl")
    for events in (10, 100, 1000):
        timed(f"A calendar of {events:,} events", [generated(events)])


if __name__ == "__main__":
    main()
