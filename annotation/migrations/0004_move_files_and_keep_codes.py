from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.utils import timezone

PART_BYTES = 2_000_000


def _rows(apps: Apps, schema_editor: Any, model: str) -> Any:
    return apps.get_model("annotation", model).objects.using(schema_editor.connection.alias)


def move_files_to_blobs(apps: Apps, schema_editor: Any) -> None:
    for model in ("SourceFile", "GoldFile", "EntrantFile"):
        files = _rows(apps, schema_editor, model)
        for pk in list(files.values_list("pk", flat=True)):
            content = bytes(files.get(pk=pk).content)
            blob = _rows(apps, schema_editor, "Blob").create(size=len(content))
            for start in range(0, len(content), PART_BYTES):
                blob.parts.create(content=content[start : start + PART_BYTES])
            files.filter(pk=pk).update(blob=blob, content=b"")


def keep_codes(apps: Apps, schema_editor: Any) -> None:
    """Whoever has left keeps the code that they are shown now."""
    for study in _rows(apps, schema_editor, "Study").only("document"):
        codes = study.document["codes"]
        for stage, code in (codes | {"gave_up": codes["no_work"]}).items():
            study.enrolments.filter(stage=stage).update(code=code)


def keep_rater_studies(apps: Apps, schema_editor: Any) -> None:
    """Each board keeps the study that it shows now, which is the latest to be launched."""
    launched = _rows(apps, schema_editor, "Study").exclude(state="draft").order_by("pk")
    for phase in _rows(apps, schema_editor, "Phase"):
        phase.rater_study = launched.filter(finalists__submission__phase=phase).last()
        phase.save(update_fields=["rater_study"])


def mask_names_in_drafts(apps: Apps, schema_editor: Any) -> None:
    """A worker imports again each draft in which a system names itself."""
    for study in _rows(apps, schema_editor, "Study").filter(state="draft", simulated=False):
        if any("says its own name" in warning for warning in study.summary["warnings"]):
            study.importing = True
            study.save(update_fields=["importing"])
            study.jobs.create(name="import", heartbeat_at=timezone.now())


class Migration(migrations.Migration):
    dependencies = [("annotation", "0003_blobs_payments_and_report_bases")]

    operations = [
        migrations.RunPython(move_files_to_blobs),
        migrations.RunPython(keep_codes),
        migrations.RunPython(keep_rater_studies),
        migrations.RunPython(mask_names_in_drafts),
    ]
