"""Which workers are alive. They say so in the database, since no broker is sure to be."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from importlib.metadata import version

from django import db
from django.db.models import QuerySet
from django.utils import timezone

from annotation.accounts.encryption import key_fingerprint
from annotation.models import Worker

QUEUES = ("chat", "batch")
WEB = "web"  # in place of a queue, for a web server's sign of life
SIGN_SECONDS = 5
SILENT_AFTER = timedelta(seconds=30)
VERSION = version("juryroom")


def show_life(queue: str) -> None:
    own = {"version": VERSION, "key_fingerprint": key_fingerprint(), "seen_at": timezone.now()}
    Worker.objects.update_or_create(host=socket.gethostname(), queue=queue, defaults=own)


@contextmanager
def showing_life(queue: str) -> Iterator[None]:
    over = threading.Event()

    def show() -> None:
        while not over.is_set():
            with suppress(db.Error):
                show_life(queue)
            db.connection.close()
            over.wait(SIGN_SECONDS)

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join(SIGN_SECONDS)


def sign_off(queue: str) -> None:
    Worker.objects.filter(host=socket.gethostname(), queue=queue).delete()


def alive_with_web() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gt=timezone.now() - SILENT_AFTER).order_by("queue", "host")


def alive() -> QuerySet[Worker]:
    return alive_with_web().filter(queue__in=QUEUES)


def silent_queues() -> list[str]:
    served = set(alive().values_list("queue", flat=True))
    return [queue for queue in QUEUES if queue not in served]
