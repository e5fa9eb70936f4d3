"""The evidence of studies that make questions and answers. Offsets count code points of the passage."""

from django.db import models
from django.db.models import Q

from annotation.models.access import User
from annotation.models.conversations import Turn
from annotation.models.data import Dataset, Item
from annotation.models.prolific import BonusPayment
from annotation.models.studies import Study
from annotation.models.work import Assignment

_SPAN_OR_NOTHING = Q(text="", start=None) | (~Q(text="") & Q(start__isnull=False))


class Attempt(models.Model):
    """A writer's try at beating a model. Its turn holds the question and the model's answer."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="attempts")
    turn = models.OneToOneField(Turn, models.CASCADE, related_name="attempt")
    text = models.TextField()  # the writer's answer
    start = models.PositiveIntegerField()
    seconds = models.FloatField()  # spent on writing it
    # These are null until the model has answered.
    overlap = models.FloatField(null=True)  # F1 in percent
    won = models.BooleanField(null=True)
    item = models.OneToOneField(Item, models.CASCADE, null=True, related_name="attempt")  # a win, as validators get it

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.CheckConstraint(
                condition=Q(won=None, overlap=None) | Q(won__isnull=False, overlap__isnull=False),
                name="verdict_has_an_overlap",
            )
        ]

    @property
    def model_span(self) -> dict[str, object]:
        return {"text": self.turn.reply, "start": self.turn.start}


class Validation(models.Model):
    """Another person's answer to a winning question, which is the item of their task."""

    assignment = models.OneToOneField(Assignment, models.CASCADE, related_name="validation")
    text = models.TextField(blank=True)  # empty for "not in the text"
    start = models.PositiveIntegerField(null=True)
    overlap = models.FloatField()  # F1 with the writer's answer, in percent
    matched = models.BooleanField()

    class Meta:
        constraints = [models.CheckConstraint(condition=_SPAN_OR_NOTHING, name="validation_is_a_span_or_nothing")]


class WinPayment(models.Model):
    """Marks a bonus payment as the one for validated wins, so that none is paid for twice."""

    payment = models.OneToOneField(BonusPayment, models.CASCADE, related_name="for_wins")


class SpanQuestion(models.Model):
    """A question of a span study. Its item is the passage."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="span_questions")
    key = models.TextField()
    text = models.TextField()
    author = models.ForeignKey(Assignment, models.CASCADE, null=True, related_name="written_questions")
    file_answers = models.JSONField(default=list)  # [{"text", "start"}], where empty text means no answer

    class Meta:
        ordering = ["pk"]


class SpanAnswer(models.Model):
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="span_answers", db_index=False)
    question = models.ForeignKey(SpanQuestion, models.CASCADE, related_name="answers")
    text = models.TextField(blank=True)  # empty for "not in the text"
    start = models.PositiveIntegerField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["assignment", "question"], name="one_span_per_question"),
            models.CheckConstraint(condition=_SPAN_OR_NOTHING, name="answer_is_a_span_or_nothing"),
        ]


class Settlement(models.Model):
    """An organizer's word on a question's gold answers. The annotators' own answers stay as they were."""

    class Verdict(models.TextChoices):
        SPANS = "spans", "Settled"
        NO_ANSWER = "no-answer", "Settled as not in the text"
        DROPPED = "dropped", "Dropped"

    question = models.OneToOneField(SpanQuestion, models.CASCADE, related_name="settlement")
    verdict = models.CharField(max_length=10, choices=Verdict)
    spans = models.JSONField(default=list)  # [{"text", "start"}]
    actor = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")


class Release(models.Model):
    """A data set that was made of a study's questions as they stood at one time."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="releases")
    dataset = models.OneToOneField(Dataset, models.CASCADE, related_name="release")
    digest = models.CharField(max_length=64)  # of its content, so that the same questions are released once
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "digest"], name="one_release_per_content")]
