import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import annotation.tokens


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="ExecutedTurn",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("reply", models.TextField()),
                ("faulty", models.BooleanField()),
                ("execution", models.JSONField()),
                ("right", models.BooleanField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="GoldFile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("content", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="ParserRun",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("source", models.TextField()),
                ("dialogues", models.JSONField()),
                ("programs", models.JSONField(default=dict)),
                ("dfee_categories", models.BooleanField(default=False)),
                ("size", models.PositiveIntegerField()),
                ("done", models.PositiveIntegerField(default=0)),
                ("warnings", models.JSONField(default=list)),
                ("report", models.JSONField(null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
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
            ],
        ),
        migrations.CreateModel(
            name="Phase",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=80)),
                ("opens_at", models.DateTimeField(null=True)),
                ("closes_at", models.DateTimeField(null=True)),
                ("cap", models.PositiveIntegerField(null=True)),
                (
                    "hide",
                    models.CharField(
                        choices=[("nothing", "Nothing"), ("board", "Board"), ("scores", "Scores")],
                        default="nothing",
                        max_length=10,
                    ),
                ),
                ("items", models.PositiveIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="PowerCurve",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("file_format", models.CharField(max_length=3)),
                ("content", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="ProtocolRun",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("protocol", models.CharField(max_length=10)),
                ("finished_at", models.DateTimeField(null=True)),
                ("signature", models.TextField(blank=True)),
                ("measures", models.JSONField(default=dict)),
                ("f1_by_question", models.JSONField(default=dict)),
                ("warnings", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="ProtocolTurn",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("asked", models.TextField()),
                ("answer", models.TextField()),
                ("invalid", models.BooleanField(default=False)),
                ("changed", models.BooleanField(default=False)),
                ("gold_referents", models.JSONField(default=list)),
                ("own_referents", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="Publication",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("token", models.CharField(default=annotation.tokens.new_token, max_length=32, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Reference",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField()),
                ("start", models.PositiveIntegerField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Registration",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("terms", models.TextField(blank=True)),
                ("accepted_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Release",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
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
            ],
        ),
        migrations.CreateModel(
            name="ScoredTurn",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.PositiveIntegerField()),
                ("number", models.PositiveIntegerField()),
                ("operation", models.CharField(max_length=12)),
                ("temporal", models.BooleanField()),
                ("correct", models.BooleanField()),
                ("result", models.JSONField()),
            ],
            options={
                "ordering": ["run_id", "position", "number"],
            },
        ),
        migrations.CreateModel(
            name="Settlement",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "verdict",
                    models.CharField(
                        choices=[
                            ("spans", "Settled"),
                            ("no-answer", "Settled as not in the text"),
                            ("dropped", "Dropped"),
                        ],
                        max_length=10,
                    ),
                ),
                ("spans", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="SpanAnswer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField(blank=True)),
                ("start", models.PositiveIntegerField(null=True)),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="SpanQuestion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField()),
                ("text", models.TextField()),
                ("file_answers", models.JSONField(default=list)),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Steering",
            fields=[
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="steering",
                        serialize=False,
                        to="annotation.study",
                    ),
                ),
                ("budget", models.PositiveIntegerField()),
                ("held", models.PositiveIntegerField(default=0)),
                ("answers", models.PositiveIntegerField(default=0)),
                ("refit_at", models.PositiveIntegerField()),
                ("judgments", models.PositiveIntegerField(default=0)),
                ("finding", models.JSONField(null=True)),
                ("basis", models.TextField(blank=True)),
                (
                    "stopped",
                    models.CharField(
                        blank=True, choices=[("goal", "Goal"), ("equal", "Equal"), ("budget", "Budget")], max_length=10
                    ),
                ),
                ("stopped_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="StudyMetric",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("metric", models.CharField(max_length=40)),
                ("options", models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(blank=True, max_length=60)),
                ("attempt", models.PositiveIntegerField(null=True)),
                ("competes", models.BooleanField(default=True)),
                ("chosen", models.BooleanField(default=False)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("scoring", "Scoring"),
                            ("scored", "Scored"),
                            ("failed", "Failed"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("metrics_due", models.JSONField(default=list)),
                ("error", models.TextField(blank=True)),
                ("warnings", models.JSONField(default=list)),
                ("created_at", models.DateTimeField()),
                ("scored_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="SubmittedFile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("content", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="TableRun",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("seed", models.CharField(blank=True, max_length=100)),
                ("sample", models.PositiveIntegerField(default=0)),
                ("questions", models.PositiveIntegerField()),
                ("answered", models.PositiveIntegerField(default=0)),
                ("live", models.BooleanField(default=False)),
                ("complete", models.BooleanField(default=False)),
                ("warnings", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name="Team",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=60)),
                ("folded_name", models.TextField()),
                ("code", models.CharField(default=annotation.tokens.new_token, max_length=32, unique=True)),
                ("excluded", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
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
            ],
            options={
                "ordering": ["conversation_id", "number"],
            },
        ),
        migrations.CreateModel(
            name="TurnJudgment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "label",
                    models.CharField(
                        choices=[
                            ("invalid", "Invalid"),
                            ("unanswerable", "Unanswerable"),
                            ("answerable", "Answerable"),
                            ("correct", "Correct"),
                            ("incorrect", "Incorrect"),
                        ],
                        max_length=12,
                    ),
                ),
                ("spans", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="Validation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField(blank=True)),
                ("start", models.PositiveIntegerField(null=True)),
                ("overlap", models.FloatField()),
                ("matched", models.BooleanField()),
            ],
        ),
        migrations.CreateModel(
            name="WinPayment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
            ],
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("host", models.CharField(max_length=255)),
                ("queue", models.CharField(max_length=10)),
                ("version", models.CharField(max_length=40)),
                ("key_fingerprint", models.CharField(max_length=16)),
                ("seen_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="WrittenResponse",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("prompt_digest", models.CharField(max_length=64)),
                ("text", models.TextField(blank=True)),
            ],
        ),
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
        migrations.AddField(
            model_name="user",
            name="is_organizer",
            field=models.BooleanField(default=True),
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
            model_name="participant",
            name="source",
            field=models.CharField(
                choices=[
                    ("open", "Open"),
                    ("invitation", "Invitation"),
                    ("prolific", "Prolific"),
                    ("simulated", "Simulated"),
                    ("imported", "Imported"),
                ],
                max_length=12,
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
            name="AnswerDetail",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("withheld", models.BooleanField(default=False)),
                ("original", models.TextField(blank=True)),
                ("original_start", models.PositiveIntegerField(null=True)),
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="answer_detail", to="annotation.item"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField()),
                ("start", models.PositiveIntegerField()),
                ("seconds", models.FloatField()),
                ("overlap", models.FloatField(null=True)),
                ("won", models.BooleanField(null=True)),
                (
                    "assignment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="attempts", to="annotation.assignment"
                    ),
                ),
                (
                    "item",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="attempt",
                        to="annotation.item",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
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
            name="Competition",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("slug", models.CharField(max_length=80, unique=True)),
                ("published", models.BooleanField(default=False)),
                ("document", models.JSONField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="competitions",
                        to="annotation.project",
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
            name="EntrantFile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("content", models.BinaryField()),
                (
                    "competition",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="files", to="annotation.competition"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Evaluation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("dialogues", models.PositiveIntegerField()),
                ("questions", models.PositiveIntegerField()),
                ("resolver", models.TextField()),
                ("rewrites", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="evaluations", to="annotation.dataset"
                    ),
                ),
                (
                    "resolver_system",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="annotation.system"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Finalist",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="finalists", to="annotation.study"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Forecast",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("wishes", models.JSONField()),
                ("pilot_name", models.TextField(blank=True)),
                ("pilot_file", models.BinaryField(null=True)),
                ("plan", models.JSONField(null=True)),
                (
                    "job",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="annotation.job"
                    ),
                ),
                (
                    "pilot",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="annotation.study"
                    ),
                ),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="forecast", to="annotation.study"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="GoalStart",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("start", models.JSONField()),
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="goal_start", to="annotation.item"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="GoalVerdict",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("achieved", models.BooleanField()),
                (
                    "assignment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="goal_verdict",
                        to="annotation.assignment",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="HeatMap",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("file_format", models.CharField(max_length=3)),
                ("digest", models.CharField(max_length=64)),
                ("content", models.BinaryField()),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="heat_maps", to="annotation.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="MetricChoice",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("metric", models.CharField(max_length=40)),
                (
                    "dataset",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="metric_choice",
                        to="annotation.dataset",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="MetricReport",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("basis", models.CharField(max_length=32)),
                ("document", models.JSONField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="metric_report", to="annotation.study"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="MetricReportFile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=60)),
                ("content", models.BinaryField()),
                (
                    "report",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="files", to="annotation.metricreport"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Pair",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("up_to", models.FloatField(null=True)),
                (
                    "first",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotation.entrant"
                    ),
                ),
                (
                    "second",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotation.entrant"
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pairs",
                        to="annotation.study",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="task",
            name="pair",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="tasks",
                to="annotation.pair",
            ),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(
                condition=models.Q(("pair__isnull", False)),
                fields=["pair", "-open_slots", "position"],
                name="next_task_of_a_pair",
            ),
        ),
        migrations.AddField(
            model_name="parserrun",
            name="job",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="annotation.job"
            ),
        ),
        migrations.AddField(
            model_name="parserrun",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="parser_runs", to="annotation.project"
            ),
        ),
        migrations.AddField(
            model_name="parserrun",
            name="system",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="parser_runs",
                to="annotation.system",
            ),
        ),
        migrations.AddField(
            model_name="passage",
            name="dataset",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="passages", to="annotation.dataset"
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="passage",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="items", to="annotation.passage"
            ),
        ),
        migrations.AddField(
            model_name="phase",
            name="competition",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="phases", to="annotation.competition"
            ),
        ),
        migrations.AddField(
            model_name="phase",
            name="dataset",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="phase", to="annotation.dataset"
            ),
        ),
        migrations.AddField(
            model_name="goldfile",
            name="phase",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="gold_file", to="annotation.phase"
            ),
        ),
        migrations.AddField(
            model_name="entrantfile",
            name="phase",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="entrant_file",
                to="annotation.phase",
            ),
        ),
        migrations.AddField(
            model_name="powercurve",
            name="forecast",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="curves",
                to="annotation.forecast",
            ),
        ),
        migrations.AddField(
            model_name="protocolrun",
            name="evaluation",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="annotation.evaluation"
            ),
        ),
        migrations.AddField(
            model_name="protocolrun",
            name="job",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="annotation.job"
            ),
        ),
        migrations.AddField(
            model_name="protocolrun",
            name="system",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="protocol_runs", to="annotation.system"
            ),
        ),
        migrations.AddField(
            model_name="protocolturn",
            name="item",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotation.item"
            ),
        ),
        migrations.AddField(
            model_name="protocolturn",
            name="run",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="turns", to="annotation.protocolrun"
            ),
        ),
        migrations.AddField(
            model_name="publication",
            name="study",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="publication", to="annotation.study"
            ),
        ),
        migrations.AddField(
            model_name="reference",
            name="item",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="references", to="annotation.item"
            ),
        ),
        migrations.AddField(
            model_name="registration",
            name="competition",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="registrations", to="annotation.competition"
            ),
        ),
        migrations.AddField(
            model_name="registration",
            name="user",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="registrations", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="release",
            name="dataset",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="release", to="annotation.dataset"
            ),
        ),
        migrations.AddField(
            model_name="release",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="releases", to="annotation.study"
            ),
        ),
        migrations.AddField(
            model_name="score",
            name="run",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="scores", to="annotation.run"
            ),
        ),
        migrations.AddField(
            model_name="scoredturn",
            name="run",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="turns",
                to="annotation.parserrun",
            ),
        ),
        migrations.AddField(
            model_name="settlement",
            name="actor",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="spananswer",
            name="assignment",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="span_answers",
                to="annotation.assignment",
            ),
        ),
        migrations.AddField(
            model_name="spanquestion",
            name="author",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="written_questions",
                to="annotation.assignment",
            ),
        ),
        migrations.AddField(
            model_name="spanquestion",
            name="item",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="span_questions", to="annotation.item"
            ),
        ),
        migrations.AddField(
            model_name="spananswer",
            name="question",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="answers", to="annotation.spanquestion"
            ),
        ),
        migrations.AddField(
            model_name="settlement",
            name="question",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="settlement", to="annotation.spanquestion"
            ),
        ),
        migrations.AddConstraint(
            model_name="steering",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("stopped", ""), ("stopped_at", None)),
                    models.Q(models.Q(("stopped", ""), _negated=True), ("stopped_at__isnull", False)),
                    _connector="OR",
                ),
                name="a_stop_has_a_reason_and_a_time",
            ),
        ),
        migrations.AddField(
            model_name="studymetric",
            name="job",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="annotation.job"
            ),
        ),
        migrations.AddField(
            model_name="studymetric",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="metrics", to="annotation.study"
            ),
        ),
        migrations.AddField(
            model_name="submission",
            name="job",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="annotation.job"
            ),
        ),
        migrations.AddField(
            model_name="submission",
            name="phase",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="submissions", to="annotation.phase"
            ),
        ),
        migrations.AddField(
            model_name="submission",
            name="run",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="submission", to="annotation.run"
            ),
        ),
        migrations.AddField(
            model_name="finalist",
            name="submission",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="finals", to="annotation.submission"
            ),
        ),
        migrations.AddField(
            model_name="submittedfile",
            name="submission",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="file", to="annotation.submission"
            ),
        ),
        migrations.AddField(
            model_name="tablerun",
            name="dataset",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="table_runs", to="annotation.dataset"
            ),
        ),
        migrations.AddField(
            model_name="tablerun",
            name="job",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="annotation.job"
            ),
        ),
        migrations.AddField(
            model_name="tablerun",
            name="run",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="table_run", to="annotation.run"
            ),
        ),
        migrations.AddField(
            model_name="tablerun",
            name="system",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="annotation.system"
            ),
        ),
        migrations.AddField(
            model_name="team",
            name="competition",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="teams", to="annotation.competition"
            ),
        ),
        migrations.AddField(
            model_name="submission",
            name="team",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="submissions",
                to="annotation.team",
            ),
        ),
        migrations.AddField(
            model_name="registration",
            name="team",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="members", to="annotation.team"
            ),
        ),
        migrations.AddField(
            model_name="turn",
            name="conversation",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="turns",
                to="annotation.conversation",
            ),
        ),
        migrations.AddField(
            model_name="executedturn",
            name="turn",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="executed", to="annotation.turn"
            ),
        ),
        migrations.AddField(
            model_name="attempt",
            name="turn",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="attempt", to="annotation.turn"
            ),
        ),
        migrations.AddField(
            model_name="turnjudgment",
            name="assignment",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="turn_judgments",
                to="annotation.assignment",
            ),
        ),
        migrations.AddField(
            model_name="turnjudgment",
            name="turn",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="judgments", to="annotation.turn"
            ),
        ),
        migrations.AddField(
            model_name="validation",
            name="assignment",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="validation", to="annotation.assignment"
            ),
        ),
        migrations.AddField(
            model_name="winpayment",
            name="payment",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="for_wins", to="annotation.bonuspayment"
            ),
        ),
        migrations.AddConstraint(
            model_name="worker",
            constraint=models.UniqueConstraint(fields=("host", "queue"), name="one_sign_of_life_per_queue"),
        ),
        migrations.AddField(
            model_name="writtenresponse",
            name="study",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="written_responses",
                to="annotation.study",
            ),
        ),
        migrations.AddField(
            model_name="writtenresponse",
            name="system",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotation.system"
            ),
        ),
        migrations.AddConstraint(
            model_name="heatmap",
            constraint=models.UniqueConstraint(fields=("project", "file_format"), name="one_heat_map_per_format"),
        ),
        migrations.AddConstraint(
            model_name="metricreportfile",
            constraint=models.UniqueConstraint(fields=("report", "name"), name="one_metric_file_per_name"),
        ),
        migrations.AddIndex(
            model_name="pair",
            index=models.Index(fields=["study", "up_to"], name="pair_for_a_draw"),
        ),
        migrations.AddConstraint(
            model_name="pair",
            constraint=models.UniqueConstraint(fields=("first", "second"), name="one_row_per_pair"),
        ),
        migrations.AddConstraint(
            model_name="pair",
            constraint=models.CheckConstraint(
                condition=models.Q(("first", models.F("second")), _negated=True), name="pair_has_two_systems"
            ),
        ),
        migrations.AddConstraint(
            model_name="parserrun",
            constraint=models.CheckConstraint(
                condition=models.Q(("done__lte", models.F("size"))), name="parser_run_within_size"
            ),
        ),
        migrations.AddConstraint(
            model_name="phase",
            constraint=models.UniqueConstraint(fields=("competition", "name"), name="one_phase_per_name"),
        ),
        migrations.AddConstraint(
            model_name="phase",
            constraint=models.CheckConstraint(
                condition=models.Q(("opens_at__lt", models.F("closes_at"))), name="phase_opens_first"
            ),
        ),
        migrations.AddConstraint(
            model_name="powercurve",
            constraint=models.UniqueConstraint(fields=("forecast", "file_format"), name="one_curve_per_format"),
        ),
        migrations.AddConstraint(
            model_name="protocolrun",
            constraint=models.UniqueConstraint(
                fields=("evaluation", "system", "protocol"), name="one_run_per_protocol"
            ),
        ),
        migrations.AddConstraint(
            model_name="protocolturn",
            constraint=models.UniqueConstraint(fields=("run", "item"), name="one_protocol_turn_per_item"),
        ),
        migrations.AddConstraint(
            model_name="release",
            constraint=models.UniqueConstraint(fields=("study", "digest"), name="one_release_per_content"),
        ),
        migrations.AddConstraint(
            model_name="score",
            constraint=models.UniqueConstraint(fields=("run", "metric"), name="one_score_per_metric"),
        ),
        migrations.AddConstraint(
            model_name="scoredturn",
            constraint=models.UniqueConstraint(fields=("run", "position", "number"), name="one_score_per_turn"),
        ),
        migrations.AddConstraint(
            model_name="spananswer",
            constraint=models.UniqueConstraint(fields=("assignment", "question"), name="one_span_per_question"),
        ),
        migrations.AddConstraint(
            model_name="spananswer",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("start", None), ("text", "")),
                    models.Q(models.Q(("text", ""), _negated=True), ("start__isnull", False)),
                    _connector="OR",
                ),
                name="answer_is_a_span_or_nothing",
            ),
        ),
        migrations.AddConstraint(
            model_name="studymetric",
            constraint=models.UniqueConstraint(fields=("study", "metric"), name="one_study_metric_per_name"),
        ),
        migrations.AddConstraint(
            model_name="finalist",
            constraint=models.UniqueConstraint(fields=("study", "submission"), name="one_final_per_study"),
        ),
        migrations.AddConstraint(
            model_name="tablerun",
            constraint=models.UniqueConstraint(
                fields=("dataset", "system", "seed", "sample"), name="one_table_run_per_seed"
            ),
        ),
        migrations.AddConstraint(
            model_name="team",
            constraint=models.UniqueConstraint(fields=("competition", "folded_name"), name="one_team_per_name"),
        ),
        migrations.AddConstraint(
            model_name="submission",
            constraint=models.UniqueConstraint(fields=("phase", "team", "attempt"), name="one_submission_per_attempt"),
        ),
        migrations.AddConstraint(
            model_name="submission",
            constraint=models.UniqueConstraint(
                condition=models.Q(("chosen", True)), fields=("phase", "team"), name="one_choice"
            ),
        ),
        migrations.AddConstraint(
            model_name="registration",
            constraint=models.UniqueConstraint(fields=("competition", "user"), name="one_team_per_person"),
        ),
        migrations.AddConstraint(
            model_name="turn",
            constraint=models.UniqueConstraint(fields=("conversation", "number"), name="one_turn_per_number"),
        ),
        migrations.AddConstraint(
            model_name="attempt",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("overlap", None), ("won", None)),
                    models.Q(("overlap__isnull", False), ("won__isnull", False)),
                    _connector="OR",
                ),
                name="verdict_has_an_overlap",
            ),
        ),
        migrations.AddConstraint(
            model_name="turnjudgment",
            constraint=models.UniqueConstraint(fields=("assignment", "turn"), name="one_judgment_per_turn"),
        ),
        migrations.AddConstraint(
            model_name="turnjudgment",
            constraint=models.CheckConstraint(
                condition=models.Q(("label__in", ["invalid", "unanswerable", "answerable", "correct", "incorrect"])),
                name="turn_label_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="validation",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("start", None), ("text", "")),
                    models.Q(models.Q(("text", ""), _negated=True), ("start__isnull", False)),
                    _connector="OR",
                ),
                name="validation_is_a_span_or_nothing",
            ),
        ),
        migrations.AddConstraint(
            model_name="writtenresponse",
            constraint=models.UniqueConstraint(
                fields=("study", "system", "prompt_digest"), name="one_response_per_prompt"
            ),
        ),
    ]
