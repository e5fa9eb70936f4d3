"""`python -m tests.releases.record FOLDER` writes down all that this code makes of the newest release's data.

Record before and after a change that should alter no behaviour, and compare the two folders with `diff -r`.
"""

import json
import re
import sys
import tempfile
from pathlib import Path
from zipfile import ZipFile

from tests.servers import Installation

# What differs from one run to the next.
PASSING = re.compile(rb'(?<=csrfmiddlewaretoken" value=")\w+|\d{4}-\d\d-\d\dT[\d:.]+Z|(?:\d+\xc2\xa0|an? )\w+(?= ago)')
EXTENSIONS = {"text/html": ".html", "application/json": ".json"}


def write_replies(record_path, target):
    """Runs in the installation. Every study is fitted again, so the numbers are this code's."""
    from django.test import Client

    from annotation.models import Report
    from tests.builders import run_jobs

    record = json.loads(Path(record_path).read_text())
    client = Client(SERVER_NAME="localhost", headers={"Authorization": f"Bearer {record['token']}"})
    client.post("/account/sign-in/", record["account"])
    paths = [*record["pages"], *record["api"], *record["tables"], "/api/schema/"]
    Report.objects.all().delete()
    for path in paths:
        client.get(path).getvalue()
    run_jobs()
    replies = [(path, client.get(path)) for path in paths]
    replies += [(link, Client(SERVER_NAME="localhost").get(link, follow=True)) for link in record["tasks"]]
    for path, reply in replies:
        extension = EXTENSIONS.get(reply["Content-Type"].split(";")[0], "")
        name = f"{path.strip('/').replace('/', '_')}-{reply.status_code}{extension}"
        Path(target, name).write_bytes(PASSING.sub(b"", reply.getvalue()))


def main(target):
    target.mkdir(parents=True)
    newest = max(Path(__file__).parent.glob("*.zip"), key=lambda path: [int(part) for part in path.stem.split(".")])
    with tempfile.TemporaryDirectory() as folder, ZipFile(newest) as archive:
        archive.extractall(folder)
        arguments = f"{folder}/record.json", str(target.resolve())
        Installation(Path(folder), from_nothing=True).script(
            f"from tests.releases.record import write_replies\nwrite_replies(*{arguments!r})"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
