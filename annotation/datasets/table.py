"""The project's generalisation table. Requests read stored scores, and leave scoring and drawing to a job."""

import hashlib
from collections import Counter
from dataclasses import dataclass

from django.utils import timezone

from annotation.datasets import datasets, runs
from annotation.jobs import queue
from annotation.models import Job, Project
from annotation.results.stored import PAUSE_AFTER_FAILURE
from scoring.generalisation.exports import as_csv, as_tex
from scoring.generalisation.table import Generalisation, Result, TableColumn, build_table

JOB = "generalisation_table"
PLOT_FORMATS = ("svg", "pdf", "png")
EXPORTS = {"csv": as_csv, "tex": as_tex}


@dataclass(frozen=True)
class Standing:
    table: Generalisation
    left_out: list[runs.Summary]  # the runs that have no score, so far or at all
    drawn: bool  # the stored heat map shows this very table

    @property
    def current(self) -> bool:
        scoring = any(run.state == "scoring" for run in self.left_out)
        return not scoring and (self.drawn or not self.table.rows)


def standing(project: Project) -> Standing:
    columns = _columns(project)
    results, left_out = [], []
    for row in runs.of_project(project).filter(dataset__in=columns):
        run = runs.summary_of(row)
        if run.state != "scored":
            left_out.append(run)
            continue
        values = {key: measure["value"] for key, measure in run.scores.items()}
        place = (row.system.name, columns[row.dataset_id].name, row.seed, row.sample or None)
        results.append(Result(*place, values, row.questions, row.questions - row.answered, run.signature))
    table = build_table(list(columns.values()), results)
    return Standing(table, left_out, project.heat_maps.filter(digest=digest(table)).exists())


def _columns(project: Project) -> dict[int, TableColumn]:
    listed = list(datasets.with_counts(project))
    uses = Counter(dataset.name for dataset in listed)  # those that studies make may share a name
    return {
        each.pk: TableColumn(
            name=each.name if uses[each.name] == 1 else f"{each.name} #{each.pk}",
            questions=each.question_count,
            metric=datasets.metric_of(each),
            written_against=each.written_against and each.written_against.name,
            simulated=each.simulated,
        )
        for each in listed
    }


def digest(table: Generalisation) -> str:
    return hashlib.sha256(table.model_dump_json().encode()).hexdigest()


def refresh(project: Project, now: Standing) -> Job | None:
    """Have the table brought up to date. Gives the job that is under way, or that has just failed."""
    job = queue.latest(project, JOB)
    if job and job.pending:
        return job
    if now.current:
        return None
    if job and job.state == Job.State.FAILED and timezone.now() - job.heartbeat_at < PAUSE_AFTER_FAILURE:
        return job
    return queue.enqueue(project, JOB)


def formats(now: Standing) -> list[str]:
    return [*EXPORTS, *PLOT_FORMATS * now.drawn] if now.table.rows else []


def as_file(project: Project, file_format: str) -> tuple[str, bytes] | None:
    """A file's name and content. None for an empty table, and for a heat map that is out of date."""
    now = standing(project)
    if file_format not in formats(now):
        return None
    name = f"generalisation{'-simulated' * now.table.simulated}.{file_format}"
    if file_format in EXPORTS:
        return name, EXPORTS[file_format](now.table).encode()
    picture = project.heat_maps.filter(file_format=file_format, digest=digest(now.table)).first()
    return (name, bytes(picture.content)) if picture else None
