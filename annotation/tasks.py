"""The Celery app. Its one task takes a job's id; annotation.jobs does the rest."""

import logging
import sqlite3
import threading
import time
from contextlib import closing

from celery import Celery, signals
from django.conf import settings
from django.db import close_old_connections
from kombu.transport import sqlalchemy

from annotation import jobs
from annotation.prolific.sync import sync_live_studies

log = logging.getLogger(__name__)
QUEUES = ("chat", "batch")
SWEEP_SECONDS = 5
SQLITE_BROKER = "sqla+sqlite:///"

# This transport refuses the polling interval as an option, and its default adds up to a second to every job.
sqlalchemy.Transport.polling_interval = 0.1

app = Celery("juryroom", broker=settings.BROKER_URL)
app.conf.update(
    task_ignore_result=True,
    worker_enable_remote_control=False,  # it needs a fanout, which the SQLite transport lacks
    worker_hijack_root_logger=False,
    worker_prefetch_multiplier=1,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
)


@app.task(name="juryroom.run_job")
def run_job(job_id: int) -> None:
    close_old_connections()
    jobs.run_in_lane(job_id)


def prepare_queues() -> None:
    """Make the broker's tables and queues once, so that processes which start together don't race to."""
    if settings.BROKER_URL.startswith(SQLITE_BROKER):
        with app.connection_for_write() as broker:
            for queue in QUEUES:
                broker.default_channel.queue_declare(queue)


@signals.worker_ready.connect
def _start_sweeper(**_: object) -> None:
    threading.Thread(target=_sweep_forever, daemon=True).start()


def _sweep_forever() -> None:
    while True:
        try:
            close_old_connections()
            jobs.sweep()
            sync_live_studies()
            _prune_read_messages()
        except Exception:
            log.exception("The sweep failed, and will be tried again")
        time.sleep(SWEEP_SECONDS)


def _prune_read_messages() -> None:
    """The SQLite transport only hides the messages that it has delivered."""
    if settings.BROKER_URL.startswith(SQLITE_BROKER):
        with closing(sqlite3.connect(settings.BROKER_URL.removeprefix(SQLITE_BROKER))) as queue, queue:
            queue.execute("DELETE FROM kombu_message WHERE NOT visible")
