from django.conf import settings
from django.db import models

from annotation.models.access import Project, User
from annotation.models.background import Job
from annotation.models.blobs import StoredFile
from annotation.models.data import Dataset, Run
from annotation.models.studies import Study
from annotation.tokens import new_token


class Competition(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, related_name="competitions")
    slug = models.CharField(max_length=80, unique=True)  # across projects, as it is the public address
    published = models.BooleanField(default=False)
    document = models.JSONField()  # read it with annotation.competitions.definition.definition_of
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def title(self) -> str:
        return self.document["title"] or self.slug

    @property
    def link(self) -> str:
        return f"{settings.PUBLIC_URL}/competitions/{self.slug}/"


class Phase(models.Model):
    class Secrecy(models.TextChoices):
        """What is kept back until the deadline."""

        NOTHING = "nothing"
        BOARD = "board"
        SCORES = "scores"  # a team's own scores too

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="phases")
    name = models.CharField(max_length=80)
    dataset = models.OneToOneField(Dataset, models.CASCADE, related_name="phase")
    opens_at = models.DateTimeField(null=True)
    closes_at = models.DateTimeField(null=True)
    cap = models.PositiveIntegerField(null=True)  # submissions for each team
    hide = models.CharField(max_length=10, choices=Secrecy, default=Secrecy.NOTHING)
    items = models.PositiveIntegerField()
    # Their options have changed. The old scores stand until a first new one shows that the new options work.
    outdated_metrics = models.JSONField(default=list)
    erased_ids = models.JSONField(default=list)  # went with an erased rater, but may be in a file that entrants hold
    # The organizer's choice among the studies of its finalists. Without one, the first to be launched stands.
    rater_study = models.ForeignKey(Study, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["competition", "name"], name="one_phase_per_name"),
            models.CheckConstraint(condition=models.Q(opens_at__lt=models.F("closes_at")), name="phase_opens_first"),
        ]


class GoldFile(StoredFile):
    """A phase's data with its references, as it was given. No route serves it."""

    phase = models.OneToOneField(Phase, models.CASCADE, related_name="gold_file")


class EntrantFile(StoredFile):
    """What entrants download: a phase's data without its references or, with no phase, training data."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="files")
    phase = models.OneToOneField(Phase, models.CASCADE, null=True, related_name="entrant_file")


class Team(models.Model):
    competition = models.ForeignKey(Competition, models.CASCADE, related_name="teams")
    name = models.CharField(max_length=60)
    folded_name = models.TextField()  # without case, spaces or hyphens, so that no team passes for another
    code = models.CharField(max_length=32, unique=True, default=new_token)  # whoever has it can join
    excluded = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["competition", "folded_name"], name="one_team_per_name")]


class Registration(models.Model):
    """A person's place in a team, with the terms as they accepted them."""

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="registrations")
    team = models.ForeignKey(Team, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.CASCADE, related_name="registrations")
    terms = models.TextField(blank=True)
    accepted_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["competition", "user"], name="one_team_per_person")]


class Submission(models.Model):
    """A team's run or, without a team, an organizer's baseline."""

    class State(models.TextChoices):
        QUEUED = "queued"
        SCORING = "scoring"
        SCORED = "scored"  # by at least one metric
        FAILED = "failed"
        WITHDRAWN = "withdrawn"

    phase = models.ForeignKey(Phase, models.CASCADE, related_name="submissions")
    team = models.ForeignKey(Team, models.RESTRICT, null=True, related_name="submissions")
    run = models.OneToOneField(Run, models.CASCADE, related_name="submission")
    name = models.CharField(max_length=60, blank=True)  # of the system
    # Which of the team's attempts it holds. One that failed or was withdrawn holds none.
    attempt = models.PositiveIntegerField(null=True)
    competes = models.BooleanField(default=True)  # a baseline may be there only for scale
    chosen = models.BooleanField(default=False)  # by its team, to stand on the board
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    metrics_due = models.JSONField(default=list)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    error = models.TextField(blank=True)
    warnings = models.JSONField(default=list)  # about its file
    created_at = models.DateTimeField()
    scored_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["phase", "team", "attempt"], name="one_submission_per_attempt"),
            models.UniqueConstraint(fields=["phase", "team"], condition=models.Q(chosen=True), name="one_choice"),
        ]

    @property
    def waiting(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.SCORING)


class SubmittedFile(models.Model):
    submission = models.OneToOneField(Submission, models.CASCADE, related_name="file")
    name = models.TextField()
    content = models.BinaryField()


class Finalist(models.Model):
    """A submission that was sent on to raters, under its name in their study."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="finalists")
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="finals")
    name = models.TextField()
    # The system that holds its very replies in the launched study: blank if none does, and null until that is checked.
    rated_as = models.TextField(null=True)  # noqa: DJ001

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "submission"], name="one_final_per_study")]
