from django.db import models

from annotation.models.background import Job
from annotation.models.studies import Study


class StudyMetric(models.Model):
    """A metric that a study's systems are scored with. The results are the Scores of its runs."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="metrics")
    metric = models.CharField(max_length=40)  # a key of scoring.metrics.METRICS
    options = models.JSONField(default=dict)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")  # the latest to score with it

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "metric"], name="one_study_metric_per_name")]


class MetricReport(models.Model):
    """A study's scores, and how they agree with its votes. It can always be made again."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="metric_report")
    basis = models.CharField(max_length=32)  # a digest of what it was made from
    document = models.JSONField()  # an annotation.kinds.pairwise.metrics.document.MetricFindings
    created_at = models.DateTimeField(auto_now_add=True)


class MetricReportFile(models.Model):
    report = models.ForeignKey(MetricReport, models.CASCADE, related_name="files")
    name = models.CharField(max_length=60)
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["report", "name"], name="one_metric_file_per_name")]
