"""Groups scored runs into the table's cells."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import NamedTuple

from pydantic import BaseModel, Field

MEASURES = {"exact_match": "EM", "f1": "F1"}
ADVERSARY_MARK = "†"
INCOMPLETE_MARK = "‡"


class TableColumn(BaseModel):
    """A data set."""

    name: str
    questions: int
    metric: str
    written_against: str | None = Field(None, description="The system that its questions were written to fool.")
    simulated: bool = False

    @property
    def label(self) -> str:
        return self.name + (" (simulated)" if self.simulated and "(simulated)" not in self.name else "")


class Result(NamedTuple):
    """One run's scores."""

    system: str
    dataset: str
    seed: str
    sample: int | None  # the most questions that it was to answer; None for all
    scores: Mapping[str, float]
    questions: int
    missing: int
    signature: str


class TableValue(BaseModel):
    mean: float = Field(description="In percent.")
    sd: float | None = Field(description="The sample standard deviation over runs. Null for a single run.")

    @property
    def text(self) -> str:
        return f"{self.mean:.1f}" + ("" if self.sd is None else f" ± {self.sd:.1f}")


class TableCell(BaseModel):
    exact_match: TableValue | None = Field(description="Null under the quac metric, which has none.")
    f1: TableValue
    runs: int
    seeds: list[str]
    questions: int = Field(description="How many each run was scored on.")
    missing: int = Field(description="Questions without a prediction, which scored 0, in all its runs together.")
    adversary: bool = Field(description="The data set was written against this system.")
    signature: str

    @property
    def marks(self) -> str:
        return ADVERSARY_MARK * self.adversary + INCOMPLETE_MARK * bool(self.missing)


class TableRow(BaseModel):
    system: str
    sample: int | None = Field(description="The most questions that it got from each data set. Null for all.")
    cells: list[TableCell | None] = Field(description="One for each data set, and null where there is no run.")

    @property
    def on_sample(self) -> str:
        return f"(sample of {self.sample:,})" if self.sample else ""

    @property
    def label(self) -> str:
        return f"{self.system} {self.on_sample}".rstrip()


class Generalisation(BaseModel):
    datasets: list[TableColumn]
    rows: list[TableRow]

    @property
    def simulated(self) -> bool:
        return any(column.simulated for column in self.datasets)

    @property
    def cells(self) -> list[TableCell]:
        return [cell for row in self.rows for cell in row.cells if cell]

    @property
    def signatures(self) -> list[str]:
        return list(dict.fromkeys(cell.signature for cell in self.cells))

    @property
    def notes(self) -> list[str]:
        """What a reader needs to know of the marks that this table has."""
        cells = self.cells
        notes = {
            "Mean ± standard deviation over n runs that differ in their seed.": any(cell.runs > 1 for cell in cells),
            f"{ADVERSARY_MARK} The questions were written to fool this system.": any(cell.adversary for cell in cells),
            f"{INCOMPLETE_MARK} Some predictions are missing, and scored 0.": any(cell.missing for cell in cells),
        }
        return [note for note, applies in notes.items() if applies]


def build_table(columns: Sequence[TableColumn], results: Sequence[Result]) -> Generalisation:
    """Rows come in the order of their first result. Runs on a sample get a row of their own."""
    grouped: dict[tuple[str, int | None], dict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        grouped[result.system, result.sample][result.dataset].append(result)
    used = [column for column in columns if any(column.name in runs for runs in grouped.values())]
    rows = [
        TableRow(system=system, sample=sample, cells=[_cell(runs.get(column.name), column) for column in used])
        for (system, sample), runs in grouped.items()
    ]
    return Generalisation(datasets=used, rows=rows)


def _cell(runs: list[Result] | None, column: TableColumn) -> TableCell | None:
    if not runs:
        return None
    first = runs[0]
    return TableCell(
        exact_match=_value(runs, "exact_match") if "exact_match" in first.scores else None,
        f1=_value(runs, "f1"),
        runs=len(runs),
        seeds=[run.seed for run in runs],
        questions=first.questions,
        missing=sum(run.missing for run in runs),
        adversary=first.system == column.written_against,
        signature=first.signature,
    )


def _value(runs: list[Result], measure: str) -> TableValue:
    values = [run.scores[measure] for run in runs]
    return TableValue(mean=fmean(values), sd=stdev(values) if len(values) > 1 else None)
