import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0002_shared_tasks_and_live_models"),
    ]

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
            ],
        ),
        migrations.RemoveConstraint(
            model_name="study",
            name="one_study_per_slug",
        ),
        migrations.AddField(
            model_name="answerdetail",
            name="followup",
            field=models.CharField(default="m", max_length=1),
        ),
        migrations.AddField(
            model_name="answerdetail",
            name="yesno",
            field=models.CharField(default="x", max_length=1),
        ),
        migrations.AddField(
            model_name="bonus",
            name="status",
            field=models.CharField(blank=True, default="", max_length=40),
        ),
        migrations.AddField(
            model_name="bundle",
            name="facts",
            field=models.CharField(default="", max_length=32),
        ),
        migrations.AddField(
            model_name="bundle",
            name="terms",
            field=models.CharField(default="", max_length=32),
        ),
        migrations.AddField(
            model_name="bundle",
            name="version",
            field=models.CharField(default="", max_length=40),
        ),
        migrations.AddField(
            model_name="enrolment",
            name="code",
            field=models.CharField(blank=True, default="", max_length=40),
        ),
        migrations.AddField(
            model_name="enrolment",
            name="unlisted",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="enrolment",
            name="withdrawn",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="evaluation",
            name="study",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="annotation.study"
            ),
        ),
        migrations.AddField(
            model_name="finalist",
            name="rated_as",
            field=models.TextField(null=True),
        ),
        migrations.AddField(
            model_name="output",
            name="masked",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="phase",
            name="erased_ids",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="phase",
            name="outdated_metrics",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="phase",
            name="rater_study",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="annotation.study"
            ),
        ),
        migrations.AddField(
            model_name="prolificstudy",
            name="child_ids",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="prolificstudy",
            name="paused_here",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="prolificsubmission",
            name="left_out",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="report",
            name="facts",
            field=models.CharField(default="", max_length=32),
        ),
        migrations.AddField(
            model_name="report",
            name="terms",
            field=models.CharField(default="", max_length=32),
        ),
        migrations.AddField(
            model_name="report",
            name="version",
            field=models.CharField(default="", max_length=40),
        ),
        migrations.AddField(
            model_name="study",
            name="hidden_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="study",
            name="importing",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="assignment",
            name="state",
            field=models.CharField(
                choices=[
                    ("leased", "Leased"),
                    ("expired", "Expired"),
                    ("done", "Done"),
                    ("late", "Late"),
                    ("excluded", "Excluded"),
                    ("withdrawn", "Withdrawn"),
                    ("interrupted", "Interrupted"),
                ],
                default="leased",
                max_length=12,
            ),
        ),
        migrations.AddConstraint(
            model_name="study",
            constraint=models.UniqueConstraint(
                condition=models.Q(("hidden_at", None)), fields=("project", "slug"), name="one_study_per_slug"
            ),
        ),
        migrations.AddField(
            model_name="entrantfile",
            name="blob",
            field=models.OneToOneField(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="%(class)s", to="annotation.blob"
            ),
        ),
        migrations.AddField(
            model_name="goldfile",
            name="blob",
            field=models.OneToOneField(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="%(class)s", to="annotation.blob"
            ),
        ),
        migrations.AddField(
            model_name="sourcefile",
            name="blob",
            field=models.OneToOneField(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="%(class)s", to="annotation.blob"
            ),
        ),
        migrations.AddField(
            model_name="blobpart",
            name="blob",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="parts", to="annotation.blob"
            ),
        ),
    ]
