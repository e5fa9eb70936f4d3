"""What the scoring commands share: a progress bar, aligned columns, options, and checks to make before slow work."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from scoring.errors import InputError
from scoring.formats.labels import quoted


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Gives a function that takes the share that is done."""
    with click.progressbar(length=100, label=label, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        yield lambda share: bar.update(round(100 * share) - bar.pos)


def columns(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """The last cell of a row is its name, and is not padded."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  ".join(["", *map(str.rjust, row[:-1], widths), row[-1]]) for row in rows)


def named_values(options: Iterable[str]) -> dict[str, str]:
    """From options written as NAME=VALUE. Of a repeated name the last counts."""
    values = {}
    for option in options:
        name, equals, value = option.partition("=")
        if not (name.strip() and equals):
            raise InputError(f"Write the option {quoted(option)} as NAME=VALUE.")
        values[name.strip().replace("-", "_")] = value
    return values


def check_folder(path: Path | None) -> None:
    """Before slow work, so that its result isn't lost to a typing slip."""
    if path and not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}. Create it, or choose another.")


def system_key(specs: Iterable[str]) -> str:
    """The key for an endpoint. One server's key must not reach another."""
    key = os.environ.get("JURYROOM_SYSTEM_KEY", "")
    if key and len({spec.partition("://")[2].partition("/")[0] for spec in specs} - {""}) > 1:
        raise InputError("JURYROOM_SYSTEM_KEY would go to several servers. Run one endpoint at a time.")
    return key
