from django.db import models
from django.db.models import Q

from annotation.models.access import User
from annotation.models.blobs import StoredFile
from annotation.models.studies import Study


class Growth(models.Model):
    """An addition to a study that has been launched, from its price to its last open slot."""

    class State(models.TextChoices):
        PROPOSED = "proposed"
        STORING = "storing"  # its rows are being written, and no rater gets them
        OPENING = "opening"  # the study has changed, and its slots are being opened
        DONE = "done"

    UNDER_WAY = (State.STORING, State.OPENING)

    study = models.ForeignKey(Study, models.CASCADE, related_name="growths")
    actor = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")  # who confirmed it
    state = models.CharField(max_length=10, choices=State, default=State.PROPOSED)
    number = models.PositiveIntegerField()  # from 1; the proposals that were made for one place share it
    settings = models.JSONField()  # those that it changes, with their new values
    offer = models.JSONField()  # an annotation.studies.offers.Offer, or {} until a worker has priced it
    reopen = models.BooleanField()  # whether to open the study, which was closed
    last_task = models.BigIntegerField(default=0)  # the id of the last that the study had before
    judgments = models.PositiveIntegerField(default=0)  # that counted when it was confirmed
    is_look = models.BooleanField(default=False)  # whether the results may have prompted it; see scoring.looks
    created_at = models.DateTimeField(auto_now_add=True)
    added_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["study", "number"], condition=~Q(state="proposed"), name="one_growth_a_place"
            )
        ]

    def contents(self) -> dict[str, bytes]:
        return {file.name: file.blob.read() for file in self.files.order_by("pk")}


class GrowthFile(StoredFile):
    """It becomes one of the study's files when the study changes."""

    growth = models.ForeignKey(Growth, models.CASCADE, related_name="files")
