"""`juryroom study`. Django is loaded inside each command, once it is known whether it needs the data folder."""

import json
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from juryroom.startup import load_django, prepare_installation
from scoring.errors import InputError

if TYPE_CHECKING:
    from annotation.kinds.base import Summary
    from annotation.models import Study

study_file = click.argument("path", metavar="STUDY.yaml", type=click.Path(path_type=Path))
as_json = click.option("--json", "as_json", is_flag=True, help="Print only JSON.")
in_project = click.option("--project", help="The project's name or number, if several have a study with this slug.")


@click.group()
def study() -> None:
    """Check, create, run, rehearse and export studies."""


@study.command()
@study_file
@as_json
def check(path: Path, as_json: bool) -> None:
    """Report problems, and the judgments needed, without creating anything."""
    with TemporaryDirectory() as scratch:
        os.environ["JURYROOM_HOME"] = scratch  # loading the settings would otherwise make the data folder
        load_django()
        from annotation import studies
        from annotation.study_file import open_study_file

        with open_study_file(path) as (definition, files):
            summary = studies.check(definition, files).summary
    if as_json:
        click.echo(summary.model_dump_json(exclude={"problems"}))
    else:
        _describe(summary)
        click.echo(f"{path.name} is ready for `juryroom study create`.")


@study.command()
@study_file
@click.option(
    "--project", default="Studies", show_default=True, help="A name, or the number of a project made in the browser."
)
@click.option("--draft", is_flag=True, help="Don't open the study to raters yet.")
@as_json
def create(path: Path, project: str, draft: bool, as_json: bool) -> None:
    """Import the files, plan the tasks and print the link for raters."""
    prepare_installation()
    from django.db import transaction

    from annotation import projects, studies
    from annotation.kinds import summary_of
    from annotation.study_file import open_study_file

    with open_study_file(path) as (definition, files), transaction.atomic():
        made = studies.create(projects.operators_project(project), definition, files)
        if not draft:
            studies.change_state(made, "launch")
    if as_json:
        click.echo(json.dumps({**_row(made), "summary": made.summary}))
        return
    _describe(summary_of(made))
    click.echo(f"Created {made.slug} ({made.state}). With `juryroom serve` running, the rater link is:\n{made.link}")


@study.command("list")
@as_json
def list_studies(as_json: bool) -> None:
    """Show each study's progress and link."""
    prepare_installation()
    from annotation.models import Study

    rows = [_row(each) for each in Study.objects.select_related("project").order_by("pk")]
    if as_json:
        click.echo(json.dumps({"studies": rows}))
        return
    for row in rows:
        where = "SIMULATED" if row["simulated"] else row["link"]
        _say(f"{row['slug']} ({row['project']}): {row['state']}, {row['judgments']:,} of {row['needed']:,}  {where}")
    if not rows:
        click.echo("There are no studies yet. Make one with `juryroom study create`.")


def _add_state_command(action: str, description: str) -> None:
    @study.command(action, help=description)
    @click.argument("slug")
    @in_project
    def change(slug: str, project: str | None) -> None:
        found = _find(slug, project)
        from annotation import studies

        studies.change_state(found, action)
        click.echo(f"{slug} is {found.state}.")


_add_state_command("launch", "Open a study to raters.")
_add_state_command("pause", "Hand out no work until it is launched again.")
_add_state_command("close", "Let nobody new in; those who started can finish.")


@study.command()
@click.argument("slug")
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
@in_project
def rehearse(slug: str, seed: int, project: str | None) -> None:
    """Fill a copy, SLUG-rehearsal, with simulated participants."""
    original = _find(slug, project)
    from annotation import rehearsal

    copy = rehearsal.make_copy(original)
    with click.progressbar(length=100, label="Simulating", file=sys.stderr) as bar:
        rehearsal.fill(copy, seed, lambda share: bar.update(round(share * 100) - bar.pos))
    click.echo(
        f"{copy.slug} holds {_row(copy)['judgments']:,} SIMULATED judgments by {copy.enrolments.count():,} simulated "
        "raters. They say nothing about the systems."
    )


@study.command()
@click.argument("slug")
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), required=True, help=".csv, .jsonl or -")
@click.option("--all", "everything", is_flag=True, help="Add late, excluded and check answers, with their status.")
@click.option("--identified", is_flag=True, help="Add each participant's Prolific ID or invitation name.")
@in_project
def export(slug: str, output: Path, everything: bool, identified: bool, project: str | None) -> None:
    """Write the votes that count, with raters under pseudonyms."""
    found = _find(slug, project)
    from annotation.exports import WRITERS, export_lines

    file_format = output.suffix.lower().removeprefix(".") or "csv"
    if file_format not in WRITERS:
        raise InputError(f"{output.name}: end the file's name in .csv or .jsonl.")
    lines = export_lines(found, file_format, everything=everything, identified=identified)
    if str(output) == "-":
        sys.stdout.writelines(lines)
    else:
        _write_whole(output, lines)
        click.echo(f"Wrote {'SIMULATED votes' if found.simulated else 'the votes'} to {output}.", err=True)


def _write_whole(path: Path, lines: Iterable[str]) -> None:
    """An interrupted export must not look like a smaller study."""
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}. Create it, or choose another --output.")
    if path.is_symlink() or (path.exists() and not path.is_file()):  # such as /dev/stdout, which must stay itself
        return _write(path, lines)
    with TemporaryDirectory(dir=path.parent) as scratch:
        _write(Path(scratch, path.name), lines)
        Path(scratch, path.name).replace(path)


def _write(path: Path, lines: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(lines)


def _find(slug: str, project: str | None) -> "Study":
    prepare_installation()
    from annotation.models import Study

    named = Study.objects.filter(slug=slug).select_related("project")
    found = [each for each in named if project in (None, each.project.name, str(each.project_id))]
    if not found:
        raise InputError(f"There is no study called {slug}. `juryroom study list` shows those in this data folder.")
    if len(found) > 1:
        choices = ", ".join(f"{each.project_id} for {each.project.name}" for each in found)
        raise InputError(f"Several projects have a study called {slug}. Add --project with {choices}.")
    return found[0]


def _row(found: "Study") -> dict[str, object]:
    from annotation.reports import counted_answers

    return {
        "slug": found.slug,
        "project": found.project.name,
        "state": found.state,
        "simulated": found.simulated,
        "judgments": counted_answers(found).count(),
        "needed": found.summary["judgments"],
        "link": found.link,
    }


def _describe(summary: "Summary") -> None:
    for name, content in summary.files.items():
        _say(f"{name}: {content}")
    for warning in summary.warnings:
        _say(f"Warning: {warning}", err=True)
    _say(f"Systems: {', '.join(summary.systems)}")
    _say(f"Items: {summary.items:,}. Tasks: {summary.tasks:,}. Check tasks: {summary.checks:,}.")
    _say(f"Judgments needed: {summary.judgments:,} ({summary.votes:,} votes), from at least {summary.raters:,} raters.")


def _say(line: str, err: bool = False) -> None:
    """Names come from files, and must not steer the terminal."""
    click.echo("".join(each if each.isprintable() else "\ufffd" for each in line), err=err)
