from django.db import models
from django.db.models import Q

from annotation.models.conversations import Turn
from annotation.models.work import Assignment


class TurnJudgment(models.Model):
    """What one person made of one turn: the conversation's author, or a validator."""

    class Label(models.TextChoices):
        INVALID = "invalid"
        UNANSWERABLE = "unanswerable"
        ANSWERABLE = "answerable"  # only until they have marked the answer
        CORRECT = "correct"
        INCORRECT = "incorrect"

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="turn_judgments", db_index=False)
    turn = models.ForeignKey(Turn, models.CASCADE, related_name="judgments")
    label = models.CharField(max_length=12, choices=Label)
    # The right answer to an incorrect turn, as [{"text", "start"}]. Only an imported turn can have several.
    spans = models.JSONField(default=list)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["assignment", "turn"], name="one_judgment_per_turn"),
            models.CheckConstraint(
                condition=Q(label__in=["invalid", "unanswerable", "answerable", "correct", "incorrect"]),
                name="turn_label_is_known",
            ),
        ]
