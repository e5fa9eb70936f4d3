from annotation.kinds.qa_chat.history_protocols import evaluations
from annotation.systems import catalogue
from tests.builders import run_jobs
from tests.dialogues import quac_file


def populate(world):
    system = catalogue.add(world.project, "CONFIDENTIAL-reader", "lexical", {})
    evaluation = evaluations.start(world.project, ("CONFIDENTIAL-quac.json", quac_file(1)), [system.name], ["pred"])
    run_jobs()
    values = {"evaluation_id": evaluation.pk, "run_id": evaluation.runs.get().pk, "kind": "turns", "file_format": "csv"}
    return {"<int:evaluation_id>": values}
