from annotation.kinds.pairwise.metrics import stored
from annotation.kinds.pairwise.metrics.document import MetricFindings
from annotation.models.study_metrics import MetricReport


def populate(world):
    """Stored directly, since the job would draw nine plots for every test."""
    document = MetricFindings(simulated=False, metrics=[], agreement=None).model_dump()
    report = MetricReport.objects.create(study=world.study, basis=stored.basis_of(world.study), document=document)
    report.files.create(name="metric-scores.csv", content=b"measure,system\n")
    return {r"study_id>/metrics/": {"name": "metric-scores.csv", "metric": "bertscore"}}
