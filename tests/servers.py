"""A real installation in a scratch folder, run through the command line."""

import os
import queue
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path


def eventually(find):
    for _ in range(1200):
        if found := find():
            return found
        time.sleep(0.1)
    raise AssertionError("It never happened.")


@dataclass
class Server:
    process: subprocess.Popen
    url: str
    password: str | None
    output: str

    def link(self, slug):
        return re.search(rf"Rater link for {slug}: (\S+)", self.output)[1]


class Installation:
    def __init__(self, folder, from_nothing=False, **environment):
        """To save time, a new data folder gets a copy of an empty database, unless `from_nothing`."""
        self.from_nothing = from_nothing
        self.folder = folder
        self.home = folder / "home"
        inherited = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
        self.environment = {**inherited, "JURYROOM_HOME": str(self.home), "JURYROOM_PROLIFIC_URL": "", **environment}

    def command(self, *arguments):
        if arguments[0] in ("serve", "demo", "worker", "manage") or arguments[:2] == ("study", "create"):
            self.copy_empty_database()
        return [sys.executable, "-m", "juryroom", *map(str, arguments)]

    def copy_empty_database(self):
        if not self.from_nothing and not self.home.exists() and "DATABASE_URL" not in self.environment:
            self.home.mkdir(mode=0o700)
            shutil.copy(migrated_database(), self.home)

    def run(self, *arguments, succeeds=True):
        done = subprocess.run(
            self.command(*arguments),
            env=self.environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def script(self, text):
        """Runs Python in the installation, with the tests' own modules at hand."""
        self.copy_empty_database()
        text = f"from juryroom.startup import prepare_installation\nprepare_installation()\n{text}"
        options = {"env": self.environment, "cwd": Path(__file__).parent.parent, "timeout": 600}
        done = subprocess.run([sys.executable, "-c", text], capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    @contextmanager
    def working(self, queue):
        """One worker alone. Its log is in `server.log`."""
        with (self.folder / "server.log").open("a") as log:
            command = self.command("worker", queue)
            process = subprocess.Popen(command, env=self.environment, cwd=self.folder, stdout=log, stderr=log)
        try:
            yield process
        finally:
            process.kill()
            process.wait(30)

    @contextmanager
    def serving(self, command="serve", port=0, *options):
        """Yields once the server says that it is ready. Its log is in `server.log`."""
        with (self.folder / "server.log").open("a") as log:
            process = subprocess.Popen(
                self.command(command, "--port", port, *options),
                env=self.environment,
                cwd=self.folder,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        try:
            output = _read_welcome(process)
            assert "Data folder" in output, output + (self.folder / "server.log").read_text()
            password = re.search(r"Password: (\S+)", output)
            yield Server(process, re.search(r"(https?://\S+)/\n", output)[1], password and password[1], output)
        finally:
            process.terminate()
            process.wait(30)
            process.stdout.close()


@cache
def migrated_database():
    first = Installation(Path(tempfile.mkdtemp(dir=os.environ["JURYROOM_HOME"])), from_nothing=True)
    first.run("study", "list")
    with closing(sqlite3.connect(first.home / "juryroom.sqlite3")) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return first.home / "juryroom.sqlite3"


def _read_welcome(process):
    welcome = queue.Queue()

    def read():
        lines = []
        for line in process.stdout:
            lines.append(line)
            if line.startswith("Data folder"):
                break
        welcome.put("".join(lines))

    threading.Thread(target=read, daemon=True).start()
    return welcome.get(timeout=120)
