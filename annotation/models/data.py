from django.db import models

from annotation.models.access import Project


class Dataset(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, related_name="datasets")
    name = models.TextField()


class Item(models.Model):
    """What systems respond to. The reference is the teacher's Output, so showing an item can't leak it."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="items")
    key = models.TextField()
    dialogue = models.JSONField(default=list)  # [{"speaker", "text"}]
    responder = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "key"], name="one_item_per_key")]


class System(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, related_name="systems")
    name = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_system_per_name")]


class Run(models.Model):
    """One system's outputs on a dataset."""

    system = models.ForeignKey(System, models.PROTECT, related_name="runs")
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="runs")


class Output(models.Model):
    """A response or a whole conversation. One that an organizer wrote for a check belongs to no run."""

    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="outputs")
    item = models.ForeignKey(Item, models.CASCADE, related_name="outputs")
    text = models.TextField(blank=True)
    conversation = models.JSONField(default=list)  # [{"text", "judged"}]
    length = models.PositiveIntegerField()  # characters that the system itself produced
    # Equal for a conversation that stands in several items, so that nobody has to read it twice.
    digest = models.CharField(max_length=32, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "item"], name="one_output_per_item")]
