import io
import socket
import zipfile
from operator import itemgetter

import pytest

from annotation.db.streams import Groups, zipped
from juryroom import supervisor


def test_groups_go_to_their_owners_past_gaps_on_either_side():
    groups = Groups([(1, "a"), (1, "b"), (2, "unowned"), (4, "c")], itemgetter(0))
    assert [groups.of(owner) for owner in (0, 1, 3, 4, 5)] == [[], [(1, "a"), (1, "b")], [], [(4, "c")], []]


def test_a_zip_starts_before_its_last_file_is_read():
    read = []
    pieces = zipped((name, (read.append(name) or text for text in ("año ", name))) for name in ("a", "b"))
    first = next(pieces)
    assert first and set(read) == {"a"}
    archive = zipfile.ZipFile(io.BytesIO(b"".join([first, *pieces])))
    assert {name: archive.read(name).decode() for name in archive.namelist()} == {"a": "año a", "b": "año b"}


@pytest.mark.slow
def test_sending_to_a_client_that_stopped_reading_gives_up(monkeypatch):
    monkeypatch.setattr(supervisor, "STALLED_SECONDS", 1)
    with supervisor.listen("127.0.0.1", 0) as listener, socket.create_connection(listener.getsockname()):
        accepted, _ = listener.accept()
        with accepted, pytest.raises(BlockingIOError):
            accepted.sendall(bytes(50_000_000))
