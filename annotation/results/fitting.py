"""Fits a study's results. This is slow, so only jobs and commands load it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from annotation.db import blobs
from annotation.db.snapshots import snapshot
from annotation.jobs import queue
from annotation.models import Report, ReportFile, Study
from annotation.results import flags, slices
from annotation.results.appearance import look_of
from annotation.results.growth import latecomer_warnings
from annotation.results.methods import methods_text
from annotation.results.stored import basis_of
from annotation.studies.blocks import Block, Table
from annotation.studies.evidence import COUNTED, Evidence, Progress, looks_at
from annotation.studies.registry import definition_of, kind_of, summary_of
from scoring.answer.slice_tables import split_csv, split_tex
from scoring.answer.splitting import split
from scoring.formats.csv_writer import csv_lines
from scoring.latex import plain_table
from scoring.look import Look
from scoring.result_tables import captions_in


class Fit(NamedTuple):
    document: dict[str, Any]  # of the kind's results_class
    files: dict[str, bytes]


class Findings(NamedTuple):
    document: dict[str, Any]  # without the captions
    draw: Callable[[], Fit]  # which reads nothing from the database


def fit(study: Study, progress: Progress) -> Fit:
    return find(study, progress).draw()


def find(study: Study, progress: Progress) -> Findings:
    kind, definition = kind_of(study), definition_of(study)
    systems, rows = summary_of(study).systems, kind.rows(study, COUNTED)
    evidence = Evidence(rows, study.simulated, systems, lambda share: progress(share / 2), looks_at(study))
    analysis = kind.analyse(definition, evidence)
    findings = {"analysis": analysis} | kind.findings(definition, study, analysis)
    if "raters" not in findings:
        findings["raters"] = flags.by_agreement(study)
    results = kind.results_class(**findings)
    flags.flag_speeders(study, results.raters)
    progress(0.6)
    look, splits = look_of(study), {}
    if kind.standings(analysis) and (tags := slices.tags_to_split_by(study)):
        results.splits = [each.listing for each in tags]
        splits = _split_files(study, [each for each in tags if each.listing.file], analysis, look)
    document = results.model_dump(mode="json")
    if late := latecomer_warnings(study):
        document["analysis"]["warnings"] = [*document["analysis"].get("warnings", []), *late]
    progress(0.8)

    def draw() -> Fit:
        files = kind.files(analysis, look)
        whole = document | {"captions": captions_in(files)}
        return Fit(whole, files | splits | _table_files(kind.present(whole), whole["analysis"]))

    return Findings(document, draw)


def _split_files(study: Study, tags: list[slices.TagValues], analysis: Any, look: Look) -> dict[str, bytes]:
    if not tags:
        return {}
    kind, files = kind_of(study), {}
    evidence = Evidence(kind.rows(study, COUNTED), study.simulated, looks=looks_at(study))
    standings_on = kind.slicer(definition_of(study), evidence)
    for listing, items in tags:
        found = split(listing.tag, items, standings_on, study.simulated)
        files[f"{listing.file}.json"] = found.model_dump_json().encode()
        files[f"{listing.file}.csv"] = split_csv(found, analysis)
        files[f"{listing.file}.tex"] = split_tex(look.applied(found), analysis)
    return files


def _table_files(blocks: Sequence[Block], analysis: dict[str, Any]) -> dict[str, bytes]:
    files, simulated, signature = {}, analysis["simulated"], analysis["signature"]
    for table in (block for block in blocks if isinstance(block, Table)):
        rows = ([*row, simulated, signature] for row in table.rows)
        files[f"{table.name}.csv"] = "".join(csv_lines([*table.header, "simulated", "signature"], rows)).encode()
        files[f"{table.name}.tex"] = plain_table(table.header, table.cells(), signature, simulated=simulated).encode()
    return files


def make_report(running: queue.Running) -> None:
    study = running.study
    with snapshot():
        study.refresh_from_db()
        basis = basis_of(study)
        found = find(study, running.progress) if basis["judgments"] else None
        methods = methods_text(study, found.document) if found else ""
    # Plots take most of the time. While a snapshot lasts, SQLite's log grows and PostgreSQL slows down for raters.
    results = found.draw() if found else None
    with blobs.staged(results.files if results else {}) as files, running.finishing():
        # An exclusion or erasure during the fit has queued another; what was withdrawn must not come back.
        if not is_unchanged(study):
            return
        Report.objects.filter(study=study).delete()
        if results:
            raters = results.document.pop("raters")
            report = Report.objects.create(
                study=study, document=results.document, raters=raters, methods=methods, **basis
            )
            ReportFile.objects.bulk_create(
                ReportFile(report=report, name=name, blob=blob) for name, blob in files.items()
            )


def is_unchanged(study: Study) -> bool:
    """Whether the same past answers count as when the study was loaded. It stays so until the transaction ends."""
    return Study.objects.select_for_update(no_key=True).filter(pk=study.pk, revision=study.revision).exists()
