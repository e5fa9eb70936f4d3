"""Systems' runs over QuAC dialogues under the automatic protocols."""

from django.db import models

from annotation.models.background import Job
from annotation.models.data import Dataset, Item, System
from annotation.models.studies import Study


class Evaluation(models.Model):
    """The questions and settings that its runs share, which makes their scores comparable."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="evaluations")
    dialogues = models.PositiveIntegerField()  # the data set's first so many
    questions = models.PositiveIntegerField()
    resolver = models.TextField()  # see scoring.convqa.resolvers
    resolver_system = models.ForeignKey(System, models.PROTECT, null=True, related_name="+")  # for a chat resolver
    rewrites = models.JSONField(default=dict)  # {question's key: a person's rewrite}; large, so lists defer it
    study = models.ForeignKey(Study, models.SET_NULL, null=True, related_name="+")  # gives people's accuracy
    created_at = models.DateTimeField(auto_now_add=True)


class ProtocolRun(models.Model):
    evaluation = models.ForeignKey(Evaluation, models.CASCADE, related_name="runs")
    system = models.ForeignKey(System, models.PROTECT, related_name="protocol_runs")
    protocol = models.CharField(max_length=10)  # a key of scoring.convqa.protocols.PROTOCOLS
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")  # the latest to work on it
    finished_at = models.DateTimeField(null=True)
    signature = models.TextField(blank=True)
    measures = models.JSONField(default=dict)  # {measure: {"value", "low", "high"}}
    f1_by_question = models.JSONField(default=dict)  # for paired tests; large, so lists defer it
    warnings = models.JSONField(default=list)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["evaluation", "system", "protocol"], name="one_run_per_protocol")
        ]

    @property
    def state(self) -> str:
        """As a job's. One that is neither finished nor in a worker's hands has failed, and can be resumed."""
        if self.finished_at:
            return Job.State.DONE
        return self.job.state if self.job and self.job.pending else Job.State.FAILED

    @property
    def error(self) -> str:
        return self.job.error if self.job and self.state == Job.State.FAILED else ""


class ProtocolTurn(models.Model):
    run = models.ForeignKey(ProtocolRun, models.CASCADE, related_name="turns")
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    asked = models.TextField()  # the item's question, or its rewrite
    answer = models.TextField()
    invalid = models.BooleanField(default=False)
    changed = models.BooleanField(default=False)
    # [{"mention", "antecedent"}]: what the question refers to after the reference answers, and after the system's.
    gold_referents = models.JSONField(default=list)
    own_referents = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "item"], name="one_protocol_turn_per_item")]
