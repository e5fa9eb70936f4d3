"""Lock orders that only PostgreSQL can get wrong. On SQLite the transactions take turns, with the same outcome."""

import subprocess
import sys

from tests.conftest import ROOT

SCRIPT = """
from juryroom.startup import prepare_installation
prepare_installation()
from annotation.models import Project
from tests.concurrency import downloads, races
project = Project.objects.create(name="Lab")
races.a_waiting_job_sees_the_change_that_asked_for_it_again(project)
races.two_exclusions_pass_a_late_answer(project)
races.a_transaction_that_frees_leases_passes_an_answer(project)
races.a_deletion_passes_a_job_that_stores_its_result(project)
races.a_deletion_passes_a_rehearsal_that_refits(project)
downloads.a_paused_download_stops_no_rater_and_shows_one_moment(project)
downloads.a_download_that_ends_early_lets_go(project)
"""


def test_transactions_that_meet_neither_deadlock_nor_lose_a_job(installation):
    subprocess.run([sys.executable, "-c", SCRIPT], env=installation.environment, cwd=ROOT, check=True, timeout=120)
