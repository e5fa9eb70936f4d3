"""A tighter limit on unpacked size than the readers' own, for files that anyone can send."""

import gzip
import io
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from scoring.formats import limits


def unpacks_within(data: bytes, most_bytes: int) -> bool:
    """Counts every member of every archive inside. Damage is left for the reader to report."""
    level = [data]
    for _ in range(limits.MAX_PACKING + 2):
        if sum(map(len, level)) > most_bytes:
            return False
        room, inner = most_bytes + 1, []
        for stream in (stream for packed in level for stream in _members(packed)):
            inner.append(_read(stream, room))
            if (room := room - len(inner[-1])) <= 0:
                return False
        level = inner
    return True


def _members(data: bytes) -> Iterator[IO[bytes] | gzip.GzipFile]:
    if data.startswith(b"\x1f\x8b"):
        yield gzip.GzipFile(fileobj=io.BytesIO(data))
    elif data.startswith(b"PK"):
        with suppress(Exception):
            archive = zipfile.ZipFile(io.BytesIO(data))
            for member in archive.infolist():
                with suppress(Exception):
                    yield archive.open(member)


def _read(stream: IO[bytes] | gzip.GzipFile, most: int) -> bytes:
    """What can be read before any damage."""
    content = io.BytesIO()
    with suppress(Exception):
        while content.tell() < most and (block := stream.read(1 << 16)):
            content.write(block)
    return content.getvalue()
