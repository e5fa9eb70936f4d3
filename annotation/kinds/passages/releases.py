"""Makes a study's questions one of the project's data sets."""

import hashlib

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from annotation import question_sets
from annotation.models import Dataset, Event, Study, System, User
from annotation.models.spans import Release
from scoring import qa


@transaction.atomic
def release(
    study: Study, name: str, questions: qa.QuestionSet, actor: User | None, against: System | None = None
) -> tuple[Dataset, bool]:
    """A copy that no later answer changes, so that scores on it stay comparable. Also says whether it is new."""
    Study.objects.select_for_update().get(pk=study.pk)
    digest = hashlib.sha256(repr((against and against.pk, questions.passages)).encode()).hexdigest()
    if earlier := Release.objects.filter(study=study, digest=digest).select_related("dataset").first():
        return earlier.dataset, False
    name += " (simulated)" * study.simulated
    taken = set(study.project.datasets.filter(listed=True).values_list("name", flat=True))
    name = next(
        each for each in (name, *(f"{name}, version {n}" for n in range(2, len(taken) + 3))) if each not in taken
    )
    details = {"listed": True, "simulated": study.simulated, "written_against": against}
    dataset = question_sets.store(study.project, name, questions, **details)
    Release.objects.create(study=study, dataset=dataset, digest=digest)
    Event.objects.create(study=study, actor=actor, action="data set made", detail=name)
    return dataset, True


def releases_of(study: Study) -> QuerySet[Release]:
    """Each has `before_erasure`: whether it may hold the words of someone who has been erased since."""
    erasures = study.events.filter(action="erased", created_at__gt=OuterRef("created_at"))
    found = study.releases.select_related("dataset__written_against").order_by("-pk")
    return found.annotate(before_erasure=Exists(erasures))
