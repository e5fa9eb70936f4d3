"""`python -m tests.releases.keep` keeps this version's data folder, for later ones to open. All in it is made up."""

import json
import re
import sqlite3
import sys
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_LZMA, ZipFile

from tests.servers import Installation

SECRET = "a made-up token"


def fill(target):
    """Runs in the installation. Writes down how to get in, and what its pages and its API then give."""
    from django.test import Client

    from annotation.accounts import api_tokens
    from annotation.accounts.encryption import seal
    from annotation.models import Project, ProlificAccount
    from annotation.prolific.accounts import PURPOSE
    from tests.builders import PASSWORD, start_rater
    from tests.grown import grow
    from tests.test_every_route import World, routes

    world = World()
    studies, _ = grow(world, 2)
    ProlificAccount.objects.create(project=Project.objects.create(name="Paying"), sealed_token=seal(SECRET, PURPOSE))
    at_work = [start_rater(study, "unfinished") for study, _ in studies.values()]
    token = api_tokens.create(world.owner, None)[1]
    client = Client(SERVER_NAME="localhost", headers={"Authorization": f"Bearer {token}"})
    client.force_login(world.owner)
    links = [re.sub("^http://[^/]+", "", each.personal_link) for each in (world.rater, *at_work)]
    tasks = {link: re.findall(r'name="task" value="(\w+)"', client.get(link, follow=True).text) for link in links}
    paths = {world.path(route) for route in routes() if not route.startswith("r/")}
    for _, values in studies.values():
        paths |= {world.path(route, **values) for route in routes() if "<int:study_id>" in route}
    replies = {path: reply for path in sorted(paths) if (reply := client.get(path)).status_code == 200}
    record = {
        "account": {"username": world.owner.username, "password": PASSWORD},
        "token": token,
        "tasks": {link: found[0] for link, found in tasks.items() if found},
        "pages": [path for path in replies if not path.startswith("/api/")],
        "api": {path: each.json() for path, each in replies.items() if _is(each, path, "application/json")},
        "tables": {path: each.getvalue().decode() for path, each in replies.items() if _is(each, path, "text/csv")},
    }
    Path(target).write_text(json.dumps(record, indent=1))


def _is(reply, path, content_type):
    streams_json = reply.streaming and content_type == "application/json"
    return path.startswith("/api/v1/") and reply["Content-Type"].split(";")[0] == content_type and not streams_json


def main():
    target = Path(__file__).with_name(f"{version('juryroom')}.zip")
    if target.exists():
        sys.exit(f"{target.name} is there already, and must stay as it was released. Raise the version first.")
    with tempfile.TemporaryDirectory() as folder:
        site = Installation(Path(folder), from_nothing=True)
        site.script(f"from tests.releases.keep import fill\nfill({str(site.folder / 'record.json')!r})")
        site.run("backup", "backup.zip")
        with closing(sqlite3.connect(site.home / "juryroom.sqlite3")) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        with ZipFile(target, "w", ZIP_LZMA) as archive:
            for name in ("home/juryroom.sqlite3", "home/queue.sqlite3", "home/secret-key", "backup.zip", "record.json"):
                archive.write(site.folder / name, name)


if __name__ == "__main__":
    main()
