"""A project's data sets, systems' runs on them, and the generalisation table."""

from typing import Any

from django.http import Http404
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import ProjectView, operation
from annotation.api.datasets.shapes import (
    DatasetDetails,
    DatasetInfo,
    DatasetLayout,
    DatasetQuestion,
    DatasetRunInfo,
    DatasetSearch,
    GeneralisationInfo,
    NewDataset,
    NewDatasetRun,
    NewPredictions,
    PredictionDetails,
    UploadedRuns,
    dataset_info,
    question_info,
    run_info,
)
from annotation.api.errors import invalid
from annotation.api.parsing import check_parts, uploads, validated
from annotation.api.progress import JobInfo
from annotation.api.responses import paged
from annotation.api.shapes import Page
from annotation.datasets import datasets, runs, table
from annotation.jobs import queue
from annotation.models import Role
from annotation.models.generalisation import TableRun
from annotation.web.downloads import download


def text_parts(request: Request, files: str) -> dict[str, Any]:
    return {name: value for name, value in request.POST.items() if name != files}


class DatasetView(ProjectView):
    tag = "Data sets"

    def dataset(self, dataset_id: int) -> Any:
        return get_object_or_404(datasets.with_counts(self.project), pk=dataset_id)

    def run(self, dataset_id: int, run_id: int) -> TableRun:
        return get_object_or_404(runs.of_project(self.project), dataset_id=dataset_id, pk=run_id)


class Datasets(DatasetView):
    parser_classes = (MultiPartParser,)

    @operation("list_datasets", Role.VIEWER, returns=Page[DatasetInfo])
    def get(self, request: Request) -> Response:
        """List a project's data sets of questions."""
        return paged(request, datasets.with_counts(self.project), dataset_info)

    @operation("add_dataset", Role.EDITOR, parts=NewDataset, returns=DatasetInfo, status=201)
    def post(self, request: Request) -> DatasetInfo:
        """Upload a data set."""
        check_parts(request, *NewDataset.model_fields)
        if len(files := uploads(request, "file")) != 1:
            raise invalid("file", "Send one file.")
        details = validated(DatasetDetails, text_parts(request, "file"))
        return dataset_info(self.dataset(datasets.add(self.project, files[0], **details.model_dump()).pk))


class OneDataset(DatasetView):
    @operation("get_dataset", Role.VIEWER, returns=DatasetInfo)
    def get(self, request: Request, dataset_id: int) -> DatasetInfo:
        """Read a data set's details and warnings."""
        return dataset_info(self.dataset(dataset_id))

    @operation("change_dataset", Role.EDITOR, body=DatasetDetails, returns=DatasetInfo)
    def patch(self, request: Request, dataset_id: int, body: DatasetDetails) -> DatasetInfo:
        """Change a data set's details.

        Keys that are left out stay as they are. With another metric, its runs are scored again.
        """
        dataset = self.dataset(dataset_id)
        datasets.describe(dataset, **datasets.details_of(dataset) | body.model_dump(exclude_unset=True))
        return dataset_info(dataset)

    @operation("delete_dataset", Role.EDITOR, status=204)
    def delete(self, request: Request, dataset_id: int) -> None:
        """Delete a data set that has no runs, and that nothing else uses."""
        datasets.delete(self.dataset(dataset_id))


class Questions(DatasetView):
    @operation("list_dataset_questions", Role.VIEWER, query=DatasetSearch, returns=Page[DatasetQuestion])
    def get(self, request: Request, dataset_id: int, query: DatasetSearch) -> Response:
        """List a data set's questions, with their answers."""
        return paged(request, datasets.questions(self.dataset(dataset_id), query.search), question_info)


class DatasetFile(DatasetView):
    @operation("download_dataset", Role.VIEWER, query=DatasetLayout, returns=bytes)
    def get(self, request: Request, dataset_id: int, query: DatasetLayout) -> HttpResponseBase:
        """Download a data set, with its answers and their repaired offsets."""
        return download(*datasets.as_file(self.dataset(dataset_id), query.layout))


class Predictions(DatasetView):
    parser_classes = (MultiPartParser,)

    @operation("upload_predictions", Role.EDITOR, parts=NewPredictions, returns=UploadedRuns, status=201)
    def post(self, request: Request, dataset_id: int) -> UploadedRuns:
        """Upload a system's predictions, a file for each seed."""
        dataset = self.dataset(dataset_id)
        check_parts(request, *NewPredictions.model_fields)
        if not (files := uploads(request, "files")):
            raise invalid("files", "Send at least one file.")
        details = validated(PredictionDetails, text_parts(request, "files"))
        return UploadedRuns(runs=list(map(run_info, runs.upload(dataset, details.system, files, details.seed))))


class Runs(DatasetView):
    @operation("list_dataset_runs", Role.VIEWER, returns=Page[DatasetRunInfo])
    def get(self, request: Request, dataset_id: int) -> Response:
        """List the runs on a data set, with their scores."""
        return paged(request, runs.of_dataset(self.dataset(dataset_id)), run_info)

    @operation("start_dataset_run", Role.EDITOR, body=NewDatasetRun, returns=DatasetRunInfo, status=202)
    def post(self, request: Request, dataset_id: int, body: NewDatasetRun) -> DatasetRunInfo:
        """Have a live system answer a data set."""
        return run_info(runs.start(self.dataset(dataset_id), body.system, body.sample))


class OneRun(DatasetView):
    @operation("get_dataset_run", Role.VIEWER, returns=DatasetRunInfo)
    def get(self, request: Request, dataset_id: int, run_id: int) -> DatasetRunInfo:
        """Read a run's progress or scores."""
        return run_info(self.run(dataset_id, run_id))

    @operation("remove_dataset_run", Role.EDITOR, status=204)
    def delete(self, request: Request, dataset_id: int, run_id: int) -> None:
        """Remove a run with its answers, and stop it if it is under way."""
        runs.remove(self.run(dataset_id, run_id))


class Resumption(DatasetView):
    @operation("resume_dataset_run", Role.EDITOR, returns=DatasetRunInfo, status=202)
    def post(self, request: Request, dataset_id: int, run_id: int) -> DatasetRunInfo:
        """Go on with a run that failed, from the answers that it has."""
        runs.resume(row := self.run(dataset_id, run_id))
        return run_info(row)


class RunFile(DatasetView):
    @operation("download_dataset_run", Role.VIEWER, returns=bytes)
    def get(self, request: Request, dataset_id: int, run_id: int) -> HttpResponseBase:
        """Download a run's answers, as a file of predictions."""
        return download(*runs.as_file(self.run(dataset_id, run_id)))


class Table(DatasetView):
    @operation("get_generalisation", Role.VIEWER, returns=GeneralisationInfo)
    def get(self, request: Request) -> GeneralisationInfo:
        """Read the generalisation table.

        If it is out of date, this queues a job. Ask again until `current` is true.
        """
        now = table.standing(self.project)
        job = table.refresh(self.project, now)
        return GeneralisationInfo(
            current=now.current,
            job=JobInfo.model_validate(job) if job else None,
            table=now.table,
            left_out=[run_info(run.row) for run in now.left_out],
            formats=table.formats(now),
        )

    @operation("redraw_generalisation", Role.EDITOR, returns=JobInfo, status=202)
    def post(self, request: Request) -> JobInfo:
        """Queue the scoring and drawing now, as after a failure."""
        return JobInfo.model_validate(queue.enqueue(self.project, table.JOB))


class TableFile(DatasetView):
    @operation("download_generalisation", Role.VIEWER, returns=bytes)
    def get(self, request: Request, file_format: str) -> HttpResponseBase:
        """Download the table as csv or tex, or its heat map as svg, pdf or png."""
        if (file := table.as_file(self.project, file_format)) is None:
            raise Http404
        return download(*file)
