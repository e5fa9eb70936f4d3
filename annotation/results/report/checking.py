"""Compares results that were computed again with those in a report."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scoring.errors import InputError
from scoring.formats.records import read_values
from scoring.formats.source import open_source
from scoring.wording import counted

# The signature names versions, and the others can speak of systems that have no row in the data.
NOT_COMPARED = frozenset({"signature", "warnings", "unranked"})
TOLERANCE = 1e-6  # another processor or library build rounds differently


def check_against(path: Path, computed: dict[str, Any]) -> None:
    """Raise InputError unless the file's results came out again."""
    documents = [document for _, document in read_values(open_source(path))]
    if len(documents) != 1 or not isinstance(documents[0], dict) or not documents[0].keys() - NOT_COMPARED:
        raise InputError(f"{path.name} holds no results. Give the results.json from the report's folder.")
    if found := list(differences(documents[0], computed)):
        versions = f"Reported by: {documents[0].get('signature')}\nComputed by: {computed.get('signature')}"
        raise InputError(
            "\n".join(
                [f"The results differ from {path.name} in {counted(len(found), 'value')}:", *found[:10], versions]
            )
        )


def differences(reported: Any, computed: Any, place: str = "") -> Iterator[str]:
    """A line for each reported value that didn't come out again. Later versions may add keys."""
    if isinstance(reported, dict) and isinstance(computed, dict):
        for key in sorted(reported.keys() - NOT_COMPARED):
            yield from differences(reported[key], computed.get(key), f"{place}.{key}".lstrip("."))
    elif isinstance(reported, list) and isinstance(computed, list):
        if len(reported) != len(computed):
            yield f"{place}: {len(reported):,} entries reported, {len(computed):,} computed"
            return
        for index, both in enumerate(zip(reported, computed, strict=True)):
            yield from differences(*both, f"{place}[{index}]")
    elif not _same(reported, computed):
        yield f"{place or 'everything'}: {reported!r:.60} reported, {computed!r:.60} computed"


def _same(reported: Any, computed: Any) -> bool:
    if isinstance(reported, float) and isinstance(computed, int | float):
        return math.isclose(reported, computed, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    return bool(reported == computed)
