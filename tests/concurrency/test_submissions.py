"""Uploads at the same moment, and a worker that is killed, against real processes on both databases and brokers."""

import os
import re
import signal
from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.competitions import answers
from tests.conftest import ROOT
from tests.servers import eventually

AT_ONCE, CAP = 12, 3
SET_UP = f"""
from annotation.accounts import api_tokens
from tests.competitions import enter, make_phase
phase = make_phase(phase={{"cap": {CAP}}})
print("token", api_tokens.create(enter(phase, "Owls"), 1)[1])
"""
# Python runs this as it starts. It notes each run that is scored, and holds the worker while a file exists.
WATCHER = """
import os, sys, time
from pathlib import Path

if "batch" in sys.orig_argv:
    from scoring.metrics.overlap import Squad

    folder, score = Path(__file__).parent, Squad.score

    def watched(self, gold, runs, progress):
        progress(0.5)
        if (folder / "hold").exists():
            (folder / "worker").write_text(str(os.getpid()))
            time.sleep(600)
        with (folder / "scored").open("a") as log:
            log.writelines(f"{run}\\n" for run in runs)
        return score(self, gold, runs, progress)

    Squad.score = watched
"""
# The worker's silence is noticed after 45 seconds, which this saves the test from waiting.
TIME_PASSES = """
from datetime import timedelta
from django.db.models import F
from annotation.models import Job
Job.objects.update(heartbeat_at=F("heartbeat_at") - timedelta(minutes=1))
"""


def test_the_cap_holds_under_a_rush_and_a_killed_worker_loses_nothing(installation):
    folder = installation.folder
    (folder / "sitecustomize.py").write_text(WATCHER)
    (folder / "hold").touch()
    installation.environment["PYTHONPATH"] = os.pathsep.join([str(folder), str(ROOT)])
    with installation.serving() as server:
        token = re.search(r"token (\S+)", installation.run("manage", "shell", "-c", SET_UP).stdout)[1]
        address = f"{server.url}/api/v1/competitions/cup/phases/1/submissions/"
        options = {"headers": {"Authorization": f"Bearer {token}"}, "timeout": 120}

        def sent():
            return httpx.get(address, **options).json()["results"]

        with ThreadPoolExecutor(AT_ONCE) as pool:
            replies = list(
                pool.map(lambda _: httpx.post(address, files={"file": answers(3)}, **options), range(AT_ONCE))
            )
        assert sorted(reply.status_code for reply in replies) == [202] * CAP + [403] * (AT_ONCE - CAP)

        eventually(lambda: any(each["progress"] == 0.5 for each in sent()))
        (folder / "hold").unlink()
        os.kill(int((folder / "worker").read_text()), signal.SIGKILL)
        installation.run("manage", "shell", "-c", TIME_PASSES)
        eventually(lambda: {each["state"] for each in sent()} == {"scored"})
        assert [each["scores"]["squad_f1"]["value"] for each in sent()] == [75.0] * CAP
    scored = (folder / "scored").read_text().split()
    assert len(scored) == len(set(scored)) == CAP
