"""Chats with a calendar agent, and parsers' runs over benchmark dialogues."""

from django.db import models
from django.db.models import F, Q

from annotation.models.access import Project
from annotation.models.background import Job
from annotation.models.conversations import Turn
from annotation.models.data import Item, System
from annotation.models.work import Assignment


class ExecutedTurn(models.Model):
    """What came of a turn's program, which is the turn's own `reply`."""

    turn = models.OneToOneField(Turn, models.CASCADE, related_name="executed")
    reply = models.TextField()  # the agent's
    faulty = models.BooleanField()  # the program could not run
    execution = models.JSONField()  # a scoring.dataflow.conversation.Execution
    right = models.BooleanField(null=True)  # in a study, the annotator's mark


class GoalStart(models.Model):
    """Where every conversation on a goal starts. The goal's text is its item's question."""

    item = models.OneToOneField(Item, models.CASCADE, related_name="goal_start")
    start = models.JSONField()  # a scoring.dataflow.goals.Start


class GoalVerdict(models.Model):
    assignment = models.OneToOneField(Assignment, models.CASCADE, related_name="goal_verdict")
    achieved = models.BooleanField()


class ParserRun(models.Model):
    """Of a live parser, or of a file of programs."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="parser_runs")
    system = models.ForeignKey(System, models.PROTECT, null=True, related_name="parser_runs")
    name = models.TextField()  # the system's or the file's
    source = models.TextField()  # the names of the dialogues' files
    dialogues = models.JSONField()  # of scoring.dataflow.dialogues.Dialogue; large, so lists defer it
    programs = models.JSONField(default=dict)  # by turn id; large too
    dfee_categories = models.BooleanField(default=False)
    size = models.PositiveIntegerField()  # in dialogues
    done = models.PositiveIntegerField(default=0)  # the first so many are scored
    warnings = models.JSONField(default=list)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")  # the latest to work on it
    report = models.JSONField(null=True)  # a scoring.dataflow.report.Report, once it is finished
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.CheckConstraint(condition=Q(done__lte=F("size")), name="parser_run_within_size")]

    @property
    def state(self) -> str:
        """One without a report, that no worker has, has failed and can be resumed."""
        pending = self.job.state if self.job and self.job.pending else Job.State.FAILED
        return Job.State.DONE if self.report else pending

    @property
    def error(self) -> str:
        return self.job.error if self.job and not self.report else ""


class ScoredTurn(models.Model):
    run = models.ForeignKey(ParserRun, models.CASCADE, related_name="turns", db_index=False)
    position = models.PositiveIntegerField()  # its dialogue's, from 0
    number = models.PositiveIntegerField()  # from 1
    operation = models.CharField(max_length=12)
    temporal = models.BooleanField()
    correct = models.BooleanField()
    result = models.JSONField()  # a scoring.dataflow.evaluation.TurnResult

    class Meta:
        ordering = ["run_id", "position", "number"]
        constraints = [models.UniqueConstraint(fields=["run", "position", "number"], name="one_score_per_turn")]
