"""Which workers are alive. They say so in the database, since no broker is sure to be."""

import socket
from datetime import timedelta
from importlib.metadata import version

from django.db.models import QuerySet
from django.utils import timezone

from annotation.models import Worker
from annotation.sealing import key_fingerprint

QUEUES = ("chat", "batch")
SILENT_AFTER = timedelta(seconds=30)
VERSION = version("juryroom")


def show_life(queue: str) -> None:
    own = {"version": VERSION, "key_fingerprint": key_fingerprint(), "seen_at": timezone.now()}
    Worker.objects.update_or_create(host=socket.gethostname(), queue=queue, defaults=own)


def sign_off(queue: str) -> None:
    Worker.objects.filter(host=socket.gethostname(), queue=queue).delete()


def alive() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gt=timezone.now() - SILENT_AFTER).order_by("queue", "host")


def silent_queues() -> list[str]:
    served = set(alive().values_list("queue", flat=True))
    return [queue for queue in QUEUES if queue not in served]
