from annotation.datasets import datasets, runs
from annotation.models import Score
from tests.questions import RIGHT, encoded, squad


def populate(world):
    dataset = datasets.add(world.project, ("CONFIDENTIAL.json", encoded(squad())))
    [row] = runs.upload(dataset, "uploaded", [("answers.json", encoded(RIGHT))])
    # Stored by hand, since the job that scores also draws, which is slow.
    world.project.jobs.filter(name="generalisation_table").delete()
    measure = {"value": 100, "low": 20, "high": 100}
    Score.objects.create(run=row.run, metric="squad", measures={"f1": measure, "exact_match": measure})
    ids = {"dataset_id": dataset.pk, "run_id": row.pk, "item_id": dataset.items.first().pk, "layout": "own"}
    return {r"project_id>/datasets/": ids, r"generalisation/table": {"file_format": "csv"}}
