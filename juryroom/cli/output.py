"""What the commands share to print and to write files."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from juryroom.cli.terminal import check_folder


def say(line: str, err: bool = False) -> None:
    """Names come from files, and must not steer the terminal."""
    click.echo("".join(each if each.isprintable() else "\ufffd" for each in line), err=err)


def write_whole(path: Path, chunks: Iterable[bytes]) -> None:
    """An interrupted export must not look like a smaller study."""
    check_folder(path)
    if path.is_symlink() or (path.exists() and not path.is_file()):  # such as /dev/stdout, which must stay itself
        return _write(path, chunks)
    with TemporaryDirectory(dir=path.parent) as scratch:
        _write(Path(scratch, path.name), chunks)
        Path(scratch, path.name).replace(path)


def _write(path: Path, chunks: Iterable[bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(chunks)
