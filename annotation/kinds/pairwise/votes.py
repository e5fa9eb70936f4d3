"""A pairwise study's evidence, as votes and as an export."""

from collections.abc import Iterator, Sequence

from django.db.models import QuerySet

from annotation.models import Assignment, Comparison, Study, Task
from annotation.studies.kind import Table
from scoring.votes import Vote, Votes

# Named and ordered as the fields of a Vote.
VOTE_COLUMNS = {
    "left": "left__run__system__name",
    "right": "right__run__system__name",
    "winner": "winner",
    "item": "assignment__task__item__key",
    "criterion": "criterion",
    "rater": "assignment__enrolment__participant__pseudonym",
    "seconds": "assignment__seconds",
    "left_length": "left__length",
    "right_length": "right__length",
    "simulated": "assignment__task__study__simulated",
}
EXPORT_COLUMNS = {
    **{name: VOTE_COLUMNS[name] for name in ("item", "criterion", "rater")},
    **VOTE_COLUMNS,
    "reason": "assignment__reason",
    "answered_at": "assignment__answered_at",
}
STATUS_COLUMNS = {
    "status": "assignment__state",
    "role": "assignment__task__role",
    "passed": "assignment__passed",
}
IDENTITY_COLUMNS = {"participant": "assignment__enrolment__participant__external_id"}


def all_comparisons(study: Study) -> QuerySet[Comparison]:
    return Comparison.objects.filter(assignment__task__study=study).order_by("pk")


def counted_comparisons(study: Study, *also: Assignment.State) -> QuerySet[Comparison]:
    return all_comparisons(study).filter(
        assignment__state__in=[Assignment.State.DONE, *also], assignment__task__role=Task.Role.REGULAR
    )


def as_votes(comparisons: QuerySet[Comparison]) -> Votes:
    return Votes.from_rows(Vote(*row) for row in comparisons.values_list(*VOTE_COLUMNS.values()).iterator())


def export_votes(study: Study, everything: bool, identified: bool) -> Table:
    columns = EXPORT_COLUMNS | (STATUS_COLUMNS if everything else {}) | (IDENTITY_COLUMNS if identified else {})
    comparisons = all_comparisons(study) if everything else counted_comparisons(study)
    # With these, `juryroom rank` gives the results page's numbers from the file alone.
    settings = {"design": "adaptive" if study.document.get("goal") else "even", "study_seed": study.document["seed"]}

    def rows() -> Iterator[Sequence[object]]:
        when = list(columns).index("answered_at")
        for row in comparisons.values_list(*columns.values()).iterator():
            yield (*row[:when], row[when].isoformat(timespec="seconds"), *row[when + 1 :], *settings.values())

    return Table([*columns, *settings], rows())
