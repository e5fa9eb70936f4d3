from django.db import models

from annotation.models.access import Project
from annotation.models.background import Job
from annotation.models.data import Dataset, Item, Run, System
from scoring.qa import NEUTRAL_FOLLOWUP, NEUTRAL_YESNO


class AnswerDetail(models.Model):
    """What a question's file says beyond its references. Most items have none."""

    item = models.OneToOneField(Item, models.CASCADE, related_name="answer_detail")
    withheld = models.BooleanField(default=False)  # it has no reference because the file keeps them back
    original = models.TextField(blank=True)  # what the asker was told, in a dialogue
    original_start = models.PositiveIntegerField(null=True)
    yesno = models.CharField(max_length=1, default=NEUTRAL_YESNO)  # QuAC's dialogue acts
    followup = models.CharField(max_length=1, default=NEUTRAL_FOLLOWUP)


class MetricChoice(models.Model):
    """The metric that an organizer chose for a data set, in place of its layout's own."""

    dataset = models.OneToOneField(Dataset, models.CASCADE, related_name="metric_choice")
    metric = models.CharField(max_length=40)


class TableRun(models.Model):
    """A run that counts in the project's generalisation table."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="table_run")
    # As in the run. They are here for the constraint.
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="table_runs")
    system = models.ForeignKey(System, models.PROTECT, related_name="+")
    seed = models.CharField(max_length=100, blank=True)
    sample = models.PositiveIntegerField(default=0)  # the most questions to answer; 0 for all
    questions = models.PositiveIntegerField()  # how many that comes to
    answered = models.PositiveIntegerField(default=0)
    live = models.BooleanField(default=False)  # asked here, and not uploaded
    complete = models.BooleanField(default=False)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    warnings = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["dataset", "system", "seed", "sample"], name="one_table_run_per_seed")
        ]


class HeatMap(models.Model):
    """The generalisation table as it was last drawn, in one format."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="heat_maps")
    file_format = models.CharField(max_length=3)
    digest = models.CharField(max_length=64)  # of the table, to tell when the picture is out of date
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "file_format"], name="one_heat_map_per_format")]
