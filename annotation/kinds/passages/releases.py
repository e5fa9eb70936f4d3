"""Makes a study's questions one of the project's data sets."""

import hashlib

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.datasets import question_sets
from annotation.models import Dataset, Event, Study, System, User
from annotation.models.spans import Release
from scoring import qa
from scoring.errors import InputError


def release(
    study: Study, name: str, questions: qa.QuestionSet, actor: User | None, against: System | None = None
) -> tuple[Dataset, bool]:
    """A copy that no later answer changes, so that scores on it stay comparable. Also says whether it is new."""
    study.refresh_from_db(fields=["revision"])
    digest = hashlib.sha256(repr((against and against.pk, questions.passages)).encode()).hexdigest()
    earlier = Release.objects.filter(study=study, digest=digest).select_related("dataset")
    if same := earlier.first():
        return same.dataset, False
    with question_sets.staged(study.project, questions, simulated=study.simulated, written_against=against) as dataset:
        if Study.objects.select_for_update().get(pk=study.pk).revision != study.revision or earlier.exists():
            raise InputError("The study's answers or data sets changed just now. Look at them, and try again.")
        dataset.name, dataset.listed = _free_name(study, name + " (simulated)" * study.simulated), True
        Release.objects.create(study=study, dataset=dataset, digest=digest)
        Event.objects.create(study=study, actor=actor, action="data set made", detail=dataset.name)
    return dataset, True


def _free_name(study: Study, name: str) -> str:
    taken = set(study.project.datasets.filter(listed=True).values_list("name", flat=True))
    names = (name, *(f"{name}, version {number}" for number in range(2, len(taken) + 3)))
    return next(each for each in names if each not in taken)


def releases_of(study: Study) -> QuerySet[Release]:
    """Each has `before_erasure`: whether it may hold the words of someone who has withdrawn since."""
    withdrawal = Q(action="withdrew") & ~Q(rater="")
    # An erasure that was logged in these words didn't reach data sets.
    early_erasure = Q(action="erased", detail="A participant's data was erased.")
    erasures = study.events.filter(withdrawal | early_erasure, created_at__gt=OuterRef("created_at"))
    found = study.releases.select_related("dataset__written_against").order_by("-pk")
    return found.annotate(before_erasure=Exists(erasures))
