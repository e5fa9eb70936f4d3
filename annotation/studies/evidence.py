"""The rows of an export, which the results are computed from too, so that the two can't part."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.db.models import QuerySet

from annotation.studies.kind import Table

Row = dict[str, Any]
COUNTS = "done"  # the status of a row that is in the results
# From any evidence that has an assignment.
JUDGE_FIELDS = {
    "rater": "assignment__enrolment__participant__pseudonym",
    "participant": "assignment__enrolment__participant__external_id",
    "status": "assignment__state",
    "seconds": "assignment__seconds",
    "answered_at": "assignment__answered_at",
}


def read_rows(found: QuerySet[Any], fields: dict[str, str]) -> Iterator[Row]:
    """One at a time. `fields` gives each key's path in the database."""
    return (dict(zip(fields, values, strict=True)) for values in found.values_list(*fields.values()).iterator())


def as_table(rows: Iterable[Row], columns: Sequence[str], everything: bool, identified: bool) -> Table:
    header = [*columns, *["status"] * everything, *["participant"] * identified]
    wanted = (row for row in rows if everything or row["status"] == COUNTS)
    return Table(header, ([row.get(name) for name in header] for row in wanted))
