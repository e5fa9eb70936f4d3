from django.apps.registry import Apps
from django.db import migrations


def keep_codes(apps: Apps, schema_editor: object) -> None:
    """Whoever has left keeps the code that they are shown now."""
    for study in apps.get_model("annotation", "Study").objects.only("document"):
        codes = study.document["codes"]
        for stage, code in (codes | {"gave_up": codes["no_work"]}).items():
            study.enrolments.filter(stage=stage).update(code=code)


def keep_rater_studies(apps: Apps, schema_editor: object) -> None:
    """Each board keeps the study that it shows now, which is the latest to be launched."""
    launched = apps.get_model("annotation", "Study").objects.exclude(state="draft").order_by("pk")
    for phase in apps.get_model("annotation", "Phase").objects.all():
        phase.rater_study = launched.filter(finalists__submission__phase=phase).last()
        phase.save(update_fields=["rater_study"])


class Migration(migrations.Migration):
    dependencies = [("annotation", "0004_payments_withdrawals_and_chosen_studies")]

    operations = [
        migrations.RunPython(keep_codes, migrations.RunPython.noop),
        migrations.RunPython(keep_rater_studies, migrations.RunPython.noop),
    ]
