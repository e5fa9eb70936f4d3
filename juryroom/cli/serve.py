"""The commands that keep running."""

import os
from collections.abc import Callable
from typing import Any

import click

from juryroom import home
from juryroom.startup import prepare_installation
from juryroom.supervisor import listen, local_address, supervise

LISTED_LINKS = 10


def server_options(command: Callable[..., Any]) -> Callable[..., Any]:
    command = click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)(command)
    command = click.option("--host", default="127.0.0.1", show_default=True, help="Address to listen on.")(command)
    return click.option(
        "--processes", type=click.IntRange(1, 64), default=4, show_default=True, help="Web server processes."
    )(command)


@click.command()
@server_options
def serve(host: str, port: int, processes: int) -> None:
    """Run the web server and the workers until stopped."""
    _run(host, port, processes, with_examples=False)


@click.command()
@server_options
def demo(host: str, port: int, processes: int) -> None:
    """Load the example studies, then serve them."""
    _run(host, port, processes, with_examples=True)


@click.command()
@click.argument("queue", type=click.Choice(["chat", "batch"]))
def worker(queue: str) -> None:
    """Run one worker alone, beside `manage.py runserver` or on another machine."""
    from juryroom.processes import run_worker

    prepare_installation()
    run_worker(queue)


def _run(host: str, port: int, processes: int, with_examples: bool) -> None:
    with listen(host, port) as listener:
        local_host, port = local_address(listener)
        home.remember_address(f"http://{f'[{local_host}]' if ':' in local_host else local_host}:{port}")
        # The web server and the workers share the cores, and thread pools in numerical libraries only contend.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        prepare_installation()
        welcome = _welcome(with_examples)
        if local_host != listener.getsockname()[0] and not os.environ.get("JURYROOM_URL"):
            click.echo("Other machines will be refused until JURYROOM_URL is the address that they use.", err=True)
        supervise(listener, processes, on_ready=lambda: click.echo(welcome))
    click.echo("Juryroom has stopped.")


def _welcome(with_examples: bool) -> str:
    from django.conf import settings
    from django.db import connection

    from annotation import projects
    from annotation.models import Study
    from juryroom import examples

    if with_examples:
        examples.load_examples(projects.operators_project(examples.PROJECT_NAME))
    lines = [
        "",
        "Juryroom is running. Stop it with Ctrl-C.",
        "",
        f"Organizer's pages: {settings.PUBLIC_URL}/",
    ]
    if password := projects.first_organizer_password(even_if_used=with_examples):
        lines += [f"  Username: {projects.FIRST_ORGANIZER}", f"  Password: {password}"]
    else:
        lines += ["  Lost your password? Run: juryroom manage changepassword USERNAME"]
    open_studies = Study.objects.filter(state=Study.State.OPEN, simulated=False).order_by("-pk")[:LISTED_LINKS]
    lines += ["", *(f"Rater link for {study.slug}: {study.link}" for study in open_studies)]
    lines += [f"Data folder: {settings.DATA_FOLDER}", ""]
    connection.close()
    return "\n".join(lines)
