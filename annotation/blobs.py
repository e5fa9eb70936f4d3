"""Stores and deletes files' contents in short transactions."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from django.db.models import QuerySet

from annotation.batches import Batches
from annotation.models import Blob, BlobPart

PART_BYTES = 2_000_000


@contextmanager
def stored(files: Mapping[str, bytes]) -> Iterator[dict[str, Blob]]:
    """A blob for each file. Those that the block gives to no owner are deleted after it."""
    made = {name: _store(content) for name, content in files.items()}
    try:
        yield made
    finally:
        release(blob.pk for blob in made.values())


def _store(content: bytes) -> Blob:
    blob, batches = Blob.objects.create(size=len(content)), Batches()
    for start in range(0, len(content), PART_BYTES):
        with batches.turn():
            blob.parts.create(content=content[start : start + PART_BYTES])
    return blob


def unowned() -> QuerySet[Blob]:
    owners = [relation.name for relation in Blob._meta.related_objects if relation.related_model is not BlobPart]
    return Blob.objects.filter(**dict.fromkeys(owners))


def release(blob_ids: Iterable[int]) -> None:
    """Delete those that have no owner."""
    batches, unwanted = Batches(), unowned().filter(pk__in=list(blob_ids))
    for part in list(BlobPart.objects.filter(blob__in=unwanted).values_list("pk", flat=True)):
        with batches.turn():
            BlobPart.objects.filter(pk=part).delete()
    batches.delete(unwanted)
