from django.db import models

from annotation.models.data import System
from annotation.models.studies import Study


class WrittenResponse(models.Model):
    """A model's response for a draft, kept until all are written, so that a failure doesn't mean paying again."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="written_responses", db_index=False)
    system = models.ForeignKey(System, models.CASCADE, related_name="+")
    prompt_digest = models.CharField(max_length=64)
    text = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "system", "prompt_digest"], name="one_response_per_prompt")
        ]
