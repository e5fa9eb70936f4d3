"""A backup is a zip of one SQLite file, whichever database it came from, with the secret key and a manifest.

So an old backup is brought up to date by the ordinary migrations, and any backup restores to either database.
"""

import json
import os
import shutil
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.utils import timezone

from annotation.accounts.encryption import key_fingerprint
from annotation.db.snapshots import snapshot
from annotation.jobs import workers
from annotation.models import Project, User, Worker
from juryroom import home
from juryroom.databases import Schema, copy_rows, sqlite_file
from scoring.errors import InputError

FORMAT = 1
DATABASE, KEY, MANIFEST = "juryroom.sqlite3", "secret-key", "manifest.json"
MAX_NOTE_BYTES = 100_000  # of the manifest and the key, which take a few hundred
# RuntimeError is for a password, or for JSON that is nested too deep.
_DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, RuntimeError, sqlite3.DatabaseError)


def default_path(label: str = "juryroom") -> Path:
    folder = home.data_folder() / "backups"
    folder.mkdir(exist_ok=True)
    return folder / f"{label}-{timezone.now():%Y%m%d-%H%M%S}.zip"


def back_up(path: Path) -> None:
    """The database as of one moment. Raters' answers don't wait for it."""
    if not Schema().applied:
        raise InputError(f"There is nothing to back up in {home.data_folder()}. Check JURYROOM_HOME and DATABASE_URL.")
    manifest = {
        "format": FORMAT,
        "juryroom": workers.VERSION,
        "made": timezone.now().isoformat(),
        "key_fingerprint": key_fingerprint(),
    }
    with TemporaryDirectory(dir=path.parent, prefix=".juryroom-") as scratch:
        copy, draft = Path(scratch, DATABASE), Path(scratch, "backup.zip")
        _copy_database(copy)
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=3) as archive:
            archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
            archive.write(copy, DATABASE)
            if not os.environ.get("JURYROOM_SECRET_KEY"):  # whoever keeps it apart means it to stay apart
                archive.writestr(KEY, settings.SECRET_KEY)
        draft.chmod(0o600)
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(path)


def _copy_database(path: Path) -> None:
    try:
        if connection.vendor == "sqlite":
            with connection.cursor() as cursor:
                cursor.execute("VACUUM INTO %s", [str(path)])
            return
        with snapshot(), sqlite_file(path) as copy:
            Schema(copy).create(Schema().latest_applied())
            copy_rows("default", copy)
    except DatabaseError as error:
        raise InputError(
            f"The backup could not be made: {error}. Check the free space in {path.parent.parent}."
        ) from error


def restore(path: Path, replace: bool) -> list[str]:
    """Fill this installation's migrated database from a backup, whole or not at all. Gives notes for the operator."""
    notes = []
    with TemporaryDirectory(dir=home.data_folder(), prefix=".juryroom-") as scratch:
        copy = Path(scratch, DATABASE)
        fingerprint, key = _unpack(path, copy)
        with sqlite_file(copy) as source:
            if Schema(source).is_ahead:
                raise InputError(f"{path.name} was made by a later version of Juryroom. Upgrade, then restore it.")
            call_command("migrate", database=source, verbosity=0, interactive=False)
            Worker.objects.using(source).all().delete()
            if kept := _make_way(replace):
                notes.append(f"What was here before is in {kept}.")
            try:
                copy_rows(source, "default")
            except DatabaseError as error:
                raise InputError(
                    f"The database did not take the backup: {error}. Nothing was changed. Check its free space."
                ) from error
    if key:
        home.replace_secret_key(key)
    if key_fingerprint(os.environ.get("JURYROOM_SECRET_KEY") or home.secret_key()) != fingerprint:
        notes.append(
            "The secret key here is not the one that the backup was made with. Set JURYROOM_SECRET_KEY to that one "
            f"({f'it is in {home.data_folder() / KEY}' if key else 'it is not in the backup'}), or else enter the "
            "Prolific tokens and the systems' keys again."
        )
    return notes


def _make_way(replace: bool) -> Path | None:
    if hosts := sorted({each.host for each in workers.alive_with_web()}):
        raise InputError(
            f"Juryroom is running on this database, from {', '.join(hosts)}. Stop the server and its workers, then "
            f"restore. If they were killed, wait {workers.SILENT_AFTER.seconds} seconds."
        )
    if not (User.objects.exists() or Project.objects.exists()):
        return None
    if not replace:
        raise InputError("This installation already has data. Add --replace to back that up and then replace it.")
    back_up(kept := default_path("before-restore"))
    return kept


def _unpack(path: Path, copy: Path) -> tuple[str, str]:
    """The secret key's fingerprint, and the key itself if the backup has it."""
    try:
        with ZipFile(path) as archive:
            # zipfile unpacks bzip2 and LZMA all at once, so no limit could stop it.
            if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in archive.infolist()):
                raise BadZipFile
            manifest = json.loads(_note(archive, MANIFEST))
            if manifest["format"] > FORMAT:
                raise InputError(f"{path.name} was made by a later version of Juryroom. Upgrade, then restore it.")
            key = _note(archive, KEY) if KEY in archive.namelist() else ""
            _check_room(archive.getinfo(DATABASE).file_size, copy.parent)
            with archive.open(DATABASE) as packed, copy.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
        with closing(sqlite3.connect(copy)) as database:
            if database.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise sqlite3.DatabaseError
            database.execute("SELECT 1 FROM annotation_study")
        return manifest["key_fingerprint"], key
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{path.name} is damaged, or is not from `juryroom backup`. Nothing was changed.") from error


def _note(archive: ZipFile, name: str) -> str:
    with archive.open(name) as member:
        content = member.read(MAX_NOTE_BYTES + 1)
    if len(content) > MAX_NOTE_BYTES:
        raise BadZipFile
    return content.decode()


def _check_room(size: int, scratch: Path) -> None:
    """The disk is the only limit on a database. zipfile gives no more than the stated size."""
    if size > (free := shutil.disk_usage(scratch).free):
        raise InputError(
            f"The backup's database takes {size / 1e6:,.0f} MB, but {scratch.parent} has only {free / 1e6:,.0f} MB "
            "free. Nothing was changed. Make room, then restore it."
        )
