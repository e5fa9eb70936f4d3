from collections.abc import Iterator

from annotation.kinds import kind_of
from annotation.models import Study
from scoring.formats.csv_writer import csv_lines
from scoring.formats.records import json_lines

WRITERS = {"csv": csv_lines, "jsonl": json_lines}


def export_lines(
    study: Study, file_format: str, *, everything: bool = False, identified: bool = False
) -> Iterator[str]:
    """The study's evidence as a stream of lines. Raters go by pseudonym unless `identified`."""
    table = kind_of(study).export(study, everything=everything, identified=identified)
    return WRITERS[file_format](table.header, table.rows)
