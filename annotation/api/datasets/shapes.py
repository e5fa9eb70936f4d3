"""The JSON documents of data sets and runs."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from annotation.api.progress import JobInfo
from annotation.api.shapes import Body, File, Reply
from annotation.datasets import datasets, runs
from annotation.models import Item
from annotation.models.generalisation import TableRun
from scoring.generalisation.runs import TABLE_METRICS
from scoring.generalisation.table import Generalisation

METRIC = f"One of {', '.join(TABLE_METRICS)}. Blank for that of the file's layout."
AGAINST = "The name of the system that its questions were written to fool. Blank for none."


class DatasetDetails(Body):
    name: str = Field("", description="By default, the file's.")
    metric: str = Field("", description=METRIC)
    written_against: str = Field("", description=AGAINST)


class NewDataset(DatasetDetails):
    file: File = Field(description="In the SQuAD, MRQA, DROP, QuALES or QuAC layout, or flat rows.")


class DatasetInfo(Reply):
    id: int
    name: str
    layout: str = Field(examples=["SQuAD 2.0"])
    metric: str
    written_against: str | None
    simulated: bool
    passages: int
    questions: int
    runs: int
    warnings: list[str]


class DatasetAnswer(Reply):
    text: str = Field(description="The spans of a DROP answer are joined by U+001F.")
    start: int | None = Field(description="In code points. Null if it is not a span of the passage.")


class DatasetQuestion(Reply):
    id: str
    question: str
    article: str
    passage: str
    answers: list[DatasetAnswer] | None = Field(description="Empty if it has no answer. Null if they are withheld.")


class DatasetSearch(Body):
    search: str = Field("", description="A question's id, or part of its text.")


class DatasetLayout(Body):
    layout: Literal["own", "squad", "flat"] = "own"


class PredictionDetails(Body):
    system: str = Field(description="Runs under one name are grouped as seeds of one system.")
    seed: str = Field("", description="For a single file. Several take their seeds from their names.")


class NewPredictions(PredictionDetails):
    files: list[File]


class NewDatasetRun(Body):
    system: str = Field(description="The name of one of the project's live systems.")
    sample: int | None = Field(None, ge=1, le=10**9, description="The most questions to answer. Null for all.")


class DatasetRunScore(Reply):
    value: float
    low: float | None
    high: float | None


class DatasetRunInfo(Reply):
    id: int
    system: str
    seed: str
    sample: int | None
    live: bool = Field(description="Asked of a live system, and not uploaded.")
    state: runs.State
    reason: str = Field(description="Why it is `failed` or `unscored`.")
    questions: int
    answered: int
    scores: dict[str, DatasetRunScore] = Field(description="In percent, with 95% intervals.")
    signature: str
    warnings: list[str]
    created_at: datetime


class UploadedRuns(Reply):
    runs: list[DatasetRunInfo]


class GeneralisationInfo(Reply):
    current: bool = Field(description="Every finished run is scored, and the heat map shows them all.")
    job: JobInfo | None = Field(description="The scoring and drawing that is under way, or that failed.")
    table: Generalisation
    left_out: list[DatasetRunInfo] = Field(description="Runs that have no score, so far or at all.")
    formats: list[str] = Field(description="Those that can be downloaded now.")


def dataset_info(dataset: Any) -> DatasetInfo:
    return DatasetInfo(
        id=dataset.pk,
        name=dataset.name,
        layout=dataset.format,
        metric=datasets.metric_of(dataset),
        written_against=dataset.written_against and dataset.written_against.name,
        simulated=dataset.simulated,
        passages=dataset.passage_count,
        questions=dataset.question_count,
        runs=dataset.run_count,
        warnings=dataset.warnings,
    )


def question_info(item: Item) -> DatasetQuestion:
    withheld = hasattr(item, "answer_detail") and item.answer_detail.withheld
    return DatasetQuestion(
        id=item.key,
        question=item.question,
        article=item.passage.article if item.passage else "",
        passage=item.passage.text if item.passage else "",
        answers=None if withheld else [DatasetAnswer.model_validate(each) for each in item.references.all()],
    )


def run_info(row: TableRun) -> DatasetRunInfo:
    own = {"system": row.system.name, "sample": row.sample or None}
    return DatasetRunInfo.model_validate(vars(row) | vars(runs.summary_of(row)) | own)
