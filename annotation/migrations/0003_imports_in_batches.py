import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

PART_BYTES = 2_000_000


def move_files_to_blobs(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    database = schema_editor.connection.alias
    files, blobs = (apps.get_model("annotation", name).objects.using(database) for name in ("SourceFile", "Blob"))
    for pk in list(files.values_list("pk", flat=True)):
        content = bytes(files.get(pk=pk).content)
        blob = blobs.create(size=len(content))
        for start in range(0, len(content), PART_BYTES):
            blob.parts.create(content=content[start : start + PART_BYTES])
        files.filter(pk=pk).update(blob=blob, content=b"")
    if schema_editor.connection.vendor == "postgresql":  # which alters no table with checks still to run
        schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("annotation", "0002_shared_tasks_and_live_models")]

    operations = [
        migrations.CreateModel(
            name="Blob",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("size", models.PositiveBigIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="BlobPart",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("content", models.BinaryField()),
                (
                    "blob",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="parts", to="annotation.blob"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="sourcefile",
            name="blob",
            field=models.OneToOneField(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="source_file", to="annotation.blob"
            ),
        ),
        migrations.RunPython(move_files_to_blobs),
        migrations.RemoveField(model_name="sourcefile", name="content"),
        migrations.AlterField(
            model_name="sourcefile",
            name="blob",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.PROTECT, related_name="source_file", to="annotation.blob"
            ),
        ),
        migrations.AddField(model_name="study", name="importing", field=models.BooleanField(default=False)),
        migrations.AddField(model_name="study", name="hidden_at", field=models.DateTimeField(null=True)),
        migrations.RemoveConstraint(model_name="study", name="one_study_per_slug"),
        migrations.AddConstraint(
            model_name="study",
            constraint=models.UniqueConstraint(
                condition=models.Q(("hidden_at", None)), fields=("project", "slug"), name="one_study_per_slug"
            ),
        ),
        migrations.AddField(model_name="output", name="masked", field=models.JSONField(null=True)),
        migrations.AddField(model_name="report", name="terms", field=models.CharField(default="", max_length=32)),
        migrations.AddField(model_name="report", name="facts", field=models.CharField(default="", max_length=32)),
        migrations.AddField(model_name="bundle", name="terms", field=models.CharField(default="", max_length=32)),
        migrations.AddField(model_name="bundle", name="facts", field=models.CharField(default="", max_length=32)),
    ]
