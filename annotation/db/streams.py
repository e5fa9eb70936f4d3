"""Files that are written as they are read from the database, so that their size costs no memory."""

import io
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from itertools import groupby
from typing import Generic, TypeVar
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from annotation.db.snapshots import snapshot

Row = TypeVar("Row")
Pieces = Iterable[str] | Iterable[bytes]

CHUNK_BYTES = 64 * 1024
ROWS_AT_A_TIME = 200  # for rows that hold a passage or a document
# A pipe or an HTTP/1.0 proxy hides that a stream broke off. With its open quote, this is neither CSV nor JSON.
BROKEN_OFF = b'\n"INCOMPLETE: this export broke off here. Make it again.\n'


def streamed(pieces: Pieces) -> Iterator[bytes]:
    """The file in chunks, as of one moment. For that, `pieces` must leave its queries until it is iterated."""
    begun = False
    try:
        with snapshot(), closing(_chunks(pieces)) as chunks:
            del pieces  # so that its cursors close with `chunks`, before their transaction ends
            for chunk in chunks:
                begun = True
                yield chunk
    except Exception:
        if begun:
            yield BROKEN_OFF
        raise


def _chunks(pieces: Pieces) -> Generator[bytes, None, None]:
    chunk = bytearray()
    for piece in pieces:
        chunk += piece.encode() if isinstance(piece, str) else piece
        if len(chunk) >= CHUNK_BYTES:
            yield bytes(chunk)
            chunk.clear()
    if chunk:
        yield bytes(chunk)


class _Outlet(io.BytesIO):
    """As it can't tell its position, a zip is written to it front to back."""

    def tell(self) -> int:
        raise io.UnsupportedOperation

    def drain(self) -> bytes:
        written = self.getvalue()
        self.seek(0)
        self.truncate()
        return written


def zipped(files: Iterable[tuple[str, Pieces]]) -> Iterator[bytes]:
    outlet = _Outlet()
    with ZipFile(outlet, "w") as archive:
        for name, pieces in files:
            entry = ZipInfo(name, time.localtime()[:6])
            entry.compress_type = ZIP_DEFLATED
            with archive.open(entry, "w") as file:
                for chunk in _chunks(pieces):
                    file.write(chunk)
                    yield outlet.drain()
    yield outlet.drain()


class Groups(Generic[Row]):
    """Deals out one query's rows to their owners in another's. Both must be in the order of the owners' ids."""

    def __init__(self, rows: Iterable[Row], owner: Callable[[Row], int]) -> None:
        self._groups = groupby(rows, owner)
        self._next = next(self._groups, None)

    def of(self, owner: int) -> list[Row]:
        rows: list[Row] = []
        while self._next and self._next[0] <= owner:
            if self._next[0] == owner:
                rows = list(self._next[1])
            self._next = next(self._groups, None)
        return rows
