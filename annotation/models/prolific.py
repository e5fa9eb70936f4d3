"""What is kept of Prolific's side. People's IDs stay on Participant and Enrolment, so erasing those is enough."""

from datetime import timedelta
from decimal import Decimal

from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotation.models.access import Project
from annotation.models.people import Enrolment
from annotation.models.studies import Study
from annotation.money import from_cents

# Well past any time-out. A call that began this long ago and left no outcome went down with its process.
CALL_IS_OVER = timedelta(minutes=2)


class ProlificAccount(models.Model):
    project = models.OneToOneField(Project, models.CASCADE, related_name="prolific_account")
    sealed_token = models.TextField()  # see annotation.prolific.accounts
    set_at = models.DateTimeField(auto_now=True)


class ProlificStudy(models.Model):
    """A study's counterpart on Prolific, as Prolific last described it."""

    UNPUBLISHED, ACTIVE, PAUSED, COMPLETED = "UNPUBLISHED", "ACTIVE", "PAUSED", "COMPLETED"

    study = models.OneToOneField(Study, models.CASCADE, related_name="prolific")
    remote_id = models.CharField(max_length=100, blank=True)  # blank until Prolific confirms the draft
    status = models.CharField(max_length=40, blank=True)
    url = models.TextField(blank=True)
    codes = models.JSONField(default=list)  # [code]
    reward_cents = models.PositiveIntegerField(default=0)
    minutes = models.PositiveIntegerField(default=0)
    places = models.PositiveIntegerField(default=0)
    signed_links = models.BooleanField(default=False)
    workspace_id = models.CharField(max_length=100, blank=True)
    child_ids = models.JSONField(default=list)  # a quota or a representative sample runs as several studies
    # Only a pause that Juryroom asked for is ended by Juryroom.
    paused_here = models.BooleanField(default=False)
    # Set before the call that drafts or publishes, so that only one request makes it.
    calling_since = models.DateTimeField(null=True)
    sync_asked_at = models.DateTimeField(null=True)
    synced_at = models.DateTimeField(null=True)
    # {status: count} of submissions that match no enrolment. Only counts, as they include erased people's.
    unmatched = models.JSONField(default=dict)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["remote_id"], condition=~Q(remote_id=""), name="one_link_per_remote_study")
        ]

    @property
    def is_draft(self) -> bool:
        return self.status == self.UNPUBLISHED


class ProlificSubmission(models.Model):
    """Prolific's view of an enrolment. The status is free text, since Prolific has undocumented ones."""

    AWAITING_REVIEW, APPROVED = "AWAITING REVIEW", "APPROVED"
    RETURNED, TIMED_OUT = "RETURNED", "TIMED-OUT"
    GIVEN_UP = (RETURNED, TIMED_OUT)
    REWARDED = (AWAITING_REVIEW, APPROVED)  # Prolific pays these the reward, unless the organizer steps in

    enrolment = models.OneToOneField(Enrolment, models.CASCADE, related_name="prolific_submission")
    status = models.CharField(max_length=40)
    code = models.CharField(max_length=100, blank=True)  # as the participant entered it
    seconds = models.FloatField(null=True)
    left_out = models.BooleanField(default=False)  # an organizer unticked it, so no default approves it


class BonusPayment(models.Model):
    """One bulk payment. Only a prepared one can be sent, and none ever goes back to being prepared."""

    class State(models.TextChoices):
        PREPARED = "prepared", "Not confirmed yet"
        SENDING = "sending", "Sending"
        PAID = "paid", "Paid"
        NOT_PAID = "not_paid", "Not paid"
        UNKNOWN = "unknown", "Unknown: check on Prolific"

    UNSETTLED = (State.SENDING, State.UNKNOWN)

    study = models.ForeignKey(Study, models.CASCADE, related_name="bonus_payments")
    remote_id = models.CharField(max_length=100)
    top_up = models.BooleanField(default=False)  # no new payment is one: see annotation.prolific.shortfall
    state = models.CharField(max_length=10, choices=State, default=State.PREPARED)
    currency = models.CharField(max_length=3)
    total_cents = models.PositiveIntegerField()  # with fees and VAT
    created_at = models.DateTimeField(auto_now_add=True)
    sent_at = models.DateTimeField(null=True)

    @property
    def total(self) -> Decimal:
        return from_cents(self.total_cents)

    @property
    def outcome(self) -> "BonusPayment.State":
        """The state, allowing for a crash in mid-call."""
        if self.state == self.State.SENDING and self.sent_at and self.sent_at < timezone.now() - CALL_IS_OVER:
            return self.State.UNKNOWN
        return self.State(self.state)


class Bonus(models.Model):
    payment = models.ForeignKey(BonusPayment, models.CASCADE, related_name="bonuses")
    # The sum stays in the books when its recipient is erased.
    enrolment = models.ForeignKey(Enrolment, models.SET_NULL, null=True, related_name="bonuses")
    cents = models.PositiveIntegerField()
    status = models.CharField(max_length=40, blank=True, default="")  # of their submission, when this was prepared

    class Meta:
        constraints = [models.UniqueConstraint(fields=["payment", "enrolment"], name="one_bonus_per_payment")]

    @property
    def amount(self) -> Decimal:
        return from_cents(self.cents)
