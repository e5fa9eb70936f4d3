"""The statements that go round the ORM, on both databases."""

import subprocess
import sys

from tests.conftest import ROOT

SCRIPT = """
from juryroom.startup import prepare_installation
prepare_installation()
from django.db import connection
from annotation.models import Project
from tests.concurrency import plain_sql
project = Project.objects.create(name="Lab")
plain_sql.what_is_inserted_reads_back_the_same_either_way(project)
plain_sql.a_joined_row_may_be_absent(project)
plain_sql.an_update_needs_its_condition_and_changes_one_row(project)
plain_sql.two_who_create_at_once_get_one_row(project)
plain_sql.another_broken_rule_is_not_taken_for_a_repeat(project)
if connection.vendor == "postgresql":
    plain_sql.only_plain_statements_are_prepared()
    plain_sql.a_new_study_is_not_read_whole_for_what_the_planner_learnt_of_its_pilot(project)
    plain_sql.a_connection_that_the_server_ended_is_replaced_before_the_next_request()
"""


def test_plain_statements_do_as_the_orm_does(installation):
    subprocess.run([sys.executable, "-c", SCRIPT], env=installation.environment, cwd=ROOT, check=True, timeout=120)
