import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import annotation.tokens


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="dataset",
            name="format",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="dataset",
            name="listed",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="dataset",
            name="simulated",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="dataset",
            name="warnings",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="dataset",
            name="written_against",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="annotation.system"
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="question",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="job",
            name="project",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="jobs", to="annotation.project"
            ),
        ),
        migrations.AddField(
            model_name="report",
            name="methods",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="system",
            name="options",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="system",
            name="resting_until",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="system",
            name="sealed_key",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="system",
            name="spec",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="task",
            name="follow_up",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="task",
            name="source",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="follow_ups",
                to="annotation.assignment",
            ),
        ),
        migrations.AddField(
            model_name="task",
            name="system",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="tasks", to="annotation.system"
            ),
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
                    ("interrupted", "Interrupted"),
                ],
                default="leased",
                max_length=12,
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="study",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="jobs", to="annotation.study"
            ),
        ),
        migrations.AlterField(
            model_name="task",
            name="first",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="annotation.output"
            ),
        ),
        migrations.AlterField(
            model_name="task",
            name="second",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="annotation.output"
            ),
        ),
        migrations.CreateModel(
            name="Bundle",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("revision", models.PositiveIntegerField()),
                ("judgments", models.PositiveIntegerField()),
                ("content", models.BinaryField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="bundle", to="annotation.study"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Conversation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("purpose", models.CharField(max_length=20)),
                ("setting", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "assignment",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="conversation",
                        to="annotation.assignment",
                    ),
                ),
                (
                    "system",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="conversations",
                        to="annotation.system",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="conversations",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Passage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField()),
                ("article", models.TextField(blank=True)),
                ("section", models.TextField(blank=True)),
                ("background", models.TextField(blank=True)),
                ("text", models.TextField()),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="passages", to="annotation.dataset"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="item",
            name="passage",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="items", to="annotation.passage"
            ),
        ),
        migrations.CreateModel(
            name="Publication",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("token", models.CharField(default=annotation.tokens.new_token, max_length=32, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="publication", to="annotation.study"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Reference",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField()),
                ("start", models.PositiveIntegerField(null=True)),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="references", to="annotation.item"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Score",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("metric", models.CharField(max_length=40)),
                ("signature", models.TextField(blank=True)),
                ("measures", models.JSONField(default=dict)),
                ("per_item", models.JSONField(default=dict)),
                ("warnings", models.JSONField(default=list)),
                ("missing", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="scores", to="annotation.run"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("run", "metric"), name="one_score_per_metric")],
            },
        ),
        migrations.CreateModel(
            name="Turn",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("question", models.TextField()),
                ("query", models.JSONField()),
                (
                    "state",
                    models.CharField(
                        choices=[("waiting", "Waiting"), ("answered", "Answered"), ("failed", "Failed")],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("reply", models.TextField(blank=True)),
                ("start", models.PositiveIntegerField(null=True)),
                ("model_seconds", models.FloatField(null=True)),
                ("tries", models.PositiveSmallIntegerField(default=1)),
                ("error", models.TextField(blank=True)),
                ("asked_at", models.DateTimeField()),
                ("tried_at", models.DateTimeField()),
                ("answered_at", models.DateTimeField(null=True)),
                (
                    "conversation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="turns",
                        to="annotation.conversation",
                    ),
                ),
            ],
            options={
                "ordering": ["conversation_id", "number"],
                "constraints": [models.UniqueConstraint(fields=("conversation", "number"), name="one_turn_per_number")],
            },
        ),
    ]
