"""A real installation in a scratch folder, in either set-up."""

import json
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psycopg

from tests.rigs import services

SET_UPS = ("sqlite", "postgresql")


@dataclass
class Server:
    pid: int
    url: str
    password: str
    links: dict[str, str]


class Installation:
    def __init__(self, folder: Path, **variables: str) -> None:
        self.folder = folder
        inherited = {name: value for name, value in os.environ.items() if not _is_setting(name)}
        self.environment = inherited | {"JURYROOM_HOME": str(folder / "home")} | variables

    def start(self, *arguments: str) -> "subprocess.Popen[str]":
        command = [sys.executable, "-m", "juryroom", *arguments]
        return subprocess.Popen(command, cwd=self.folder, env=self.environment, stdout=subprocess.PIPE, text=True)

    def run(self, *arguments: str) -> str:
        with self.start(*arguments) as process:
            output, _ = process.communicate()
        if process.returncode:
            sys.exit(f"juryroom {arguments[0]} failed.")
        return output

    def create(self, slug: str, **settings: object) -> None:
        (self.folder / "study.yaml").write_text(json.dumps({"slug": slug, **settings}))
        self.run("study", "create", "study.yaml")

    def rows(self, statement: str) -> list[Any]:
        if url := self.environment.get("DATABASE_URL"):
            with psycopg.connect(url) as server:
                return server.execute(statement.encode()).fetchall()
        with closing(sqlite3.connect(self.folder / "home" / "juryroom.sqlite3")) as database:
            return database.execute(statement).fetchall()

    @contextmanager
    def serving(self, *options: str) -> Iterator[Server]:
        with self.start("serve", "--port", "0", *options) as process:
            try:
                welcome = ""
                for line in process.stdout or ():
                    welcome += line
                    if line.startswith("Data folder"):
                        break
                (url, *_), passwords = re.findall(r"(http://\S+)/\n", welcome), re.findall(r"Password: (\S+)", welcome)
                links = dict(re.findall(r"Rater link for ([\w-]+): (\S+)", welcome))
                yield Server(process.pid, url, "".join(passwords), links)
            finally:
                process.terminate()
                process.communicate()


def _is_setting(name: str) -> bool:
    """The operator's own settings would point a benchmark at real data."""
    return name.startswith("JURYROOM_") or name in ("DATABASE_URL", "BROKER_URL")


@contextmanager
def scratch_installation(set_up: str = "sqlite", **variables: str) -> Iterator[Installation]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if set_up == "postgresql":
            variables["DATABASE_URL"] = stack.enter_context(services.postgresql()).url
            variables["BROKER_URL"] = stack.enter_context(services.redis()).url
        yield Installation(folder, **variables)
