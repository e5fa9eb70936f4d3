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
            options={
                "indexes": [models.Index(fields=["study", "up_to"], name="pair_for_a_draw")],
                "constraints": [
                    models.UniqueConstraint(fields=("first", "second"), name="one_row_per_pair"),
                    models.CheckConstraint(
                        condition=models.Q(("first", models.F("second")), _negated=True), name="pair_has_two_systems"
                    ),
                ],
            },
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
            model_name="item",
            name="passage",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="items", to="annotation.passage"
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
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("project", "file_format"), name="one_heat_map_per_format")
                ],
            },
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
                (
                    "job",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="annotation.job"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="parser_runs", to="annotation.project"
                    ),
                ),
                (
                    "system",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="parser_runs",
                        to="annotation.system",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("done__lte", models.F("size"))), name="parser_run_within_size"
                    )
                ],
            },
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
            name="Release",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "dataset",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="release", to="annotation.dataset"
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="releases", to="annotation.study"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("study", "digest"), name="one_release_per_content")],
            },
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
            name="SpanQuestion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.TextField()),
                ("text", models.TextField()),
                ("file_answers", models.JSONField(default=list)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="written_questions",
                        to="annotation.assignment",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="span_questions", to="annotation.item"
                    ),
                ),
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
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("stopped", ""), ("stopped_at", None)),
                            models.Q(models.Q(("stopped", ""), _negated=True), ("stopped_at__isnull", False)),
                            _connector="OR",
                        ),
                        name="a_stop_has_a_reason_and_a_time",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="StudyMetric",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("metric", models.CharField(max_length=40)),
                ("options", models.JSONField(default=dict)),
                (
                    "job",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="annotation.job"
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="metrics", to="annotation.study"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("study", "metric"), name="one_study_metric_per_name")],
            },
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
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="table_runs", to="annotation.dataset"
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="annotation.job"
                    ),
                ),
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="table_run", to="annotation.run"
                    ),
                ),
                (
                    "system",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="annotation.system"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("dataset", "system", "seed", "sample"), name="one_table_run_per_seed"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Validation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField(blank=True)),
                ("start", models.PositiveIntegerField(null=True)),
                ("overlap", models.FloatField()),
                ("matched", models.BooleanField()),
                (
                    "assignment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="validation",
                        to="annotation.assignment",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("start", None), ("text", "")),
                            models.Q(models.Q(("text", ""), _negated=True), ("start__isnull", False)),
                            _connector="OR",
                        ),
                        name="validation_is_a_span_or_nothing",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="WinPayment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "payment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="for_wins",
                        to="annotation.bonuspayment",
                    ),
                ),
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
            options={
                "constraints": [models.UniqueConstraint(fields=("host", "queue"), name="one_sign_of_life_per_queue")],
            },
        ),
        migrations.CreateModel(
            name="WrittenResponse",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("prompt_digest", models.CharField(max_length=64)),
                ("text", models.TextField(blank=True)),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="written_responses",
                        to="annotation.study",
                    ),
                ),
                (
                    "system",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotation.system"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("study", "system", "prompt_digest"), name="one_response_per_prompt")
                ],
            },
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
                (
                    "competition",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="phases", to="annotation.competition"
                    ),
                ),
                (
                    "dataset",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="phase", to="annotation.dataset"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("competition", "name"), name="one_phase_per_name"),
                    models.CheckConstraint(
                        condition=models.Q(("opens_at__lt", models.F("closes_at"))), name="phase_opens_first"
                    ),
                ],
            },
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
                (
                    "competition",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="teams", to="annotation.competition"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("competition", "folded_name"), name="one_team_per_name")
                ],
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
                (
                    "evaluation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="annotation.evaluation"
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="annotation.job"
                    ),
                ),
                (
                    "system",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="protocol_runs",
                        to="annotation.system",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("evaluation", "system", "protocol"), name="one_run_per_protocol")
                ],
            },
        ),
        migrations.CreateModel(
            name="PowerCurve",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("file_format", models.CharField(max_length=3)),
                ("content", models.BinaryField()),
                (
                    "forecast",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="curves",
                        to="annotation.forecast",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("forecast", "file_format"), name="one_curve_per_format")
                ],
            },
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
            options={
                "constraints": [models.UniqueConstraint(fields=("report", "name"), name="one_metric_file_per_name")],
            },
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
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="turns",
                        to="annotation.parserrun",
                    ),
                ),
            ],
            options={
                "ordering": ["run_id", "position", "number"],
                "constraints": [
                    models.UniqueConstraint(fields=("run", "position", "number"), name="one_score_per_turn")
                ],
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
                (
                    "actor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "question",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="settlement",
                        to="annotation.spanquestion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SpanAnswer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField(blank=True)),
                ("start", models.PositiveIntegerField(null=True)),
                (
                    "assignment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="span_answers",
                        to="annotation.assignment",
                    ),
                ),
                (
                    "question",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="annotation.spanquestion",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "constraints": [
                    models.UniqueConstraint(fields=("assignment", "question"), name="one_span_per_question"),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("start", None), ("text", "")),
                            models.Q(models.Q(("text", ""), _negated=True), ("start__isnull", False)),
                            _connector="OR",
                        ),
                        name="answer_is_a_span_or_nothing",
                    ),
                ],
            },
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
                (
                    "phase",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="entrant_file",
                        to="annotation.phase",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="GoldFile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("content", models.BinaryField()),
                (
                    "phase",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="gold_file", to="annotation.phase"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Registration",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("terms", models.TextField(blank=True)),
                ("accepted_at", models.DateTimeField()),
                (
                    "competition",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="registrations",
                        to="annotation.competition",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="registrations",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="members", to="annotation.team"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("competition", "user"), name="one_team_per_person")],
            },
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
                (
                    "job",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="annotation.job"
                    ),
                ),
                (
                    "phase",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="submissions", to="annotation.phase"
                    ),
                ),
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="submission", to="annotation.run"
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="submissions",
                        to="annotation.team",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("phase", "team", "attempt"), name="one_submission_per_attempt"),
                    models.UniqueConstraint(
                        condition=models.Q(("chosen", True)), fields=("phase", "team"), name="one_choice"
                    ),
                ],
            },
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
                (
                    "turn",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="attempt", to="annotation.turn"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("overlap", None), ("won", None)),
                            models.Q(("overlap__isnull", False), ("won__isnull", False)),
                            _connector="OR",
                        ),
                        name="verdict_has_an_overlap",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="ExecutedTurn",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("reply", models.TextField()),
                ("faulty", models.BooleanField()),
                ("execution", models.JSONField()),
                ("right", models.BooleanField(null=True)),
                (
                    "turn",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="executed", to="annotation.turn"
                    ),
                ),
            ],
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
                (
                    "assignment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="turn_judgments",
                        to="annotation.assignment",
                    ),
                ),
                (
                    "turn",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="judgments", to="annotation.turn"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("assignment", "turn"), name="one_judgment_per_turn"),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("label__in", ["invalid", "unanswerable", "answerable", "correct", "incorrect"])
                        ),
                        name="turn_label_is_known",
                    ),
                ],
            },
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
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotation.item"
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="turns", to="annotation.protocolrun"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("run", "item"), name="one_protocol_turn_per_item")],
            },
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
                (
                    "submission",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="finals", to="annotation.submission"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("study", "submission"), name="one_final_per_study")],
            },
        ),
        migrations.CreateModel(
            name="SubmittedFile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                ("content", models.BinaryField()),
                (
                    "submission",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="file", to="annotation.submission"
                    ),
                ),
            ],
        ),
        migrations.RemoveIndex(model_name="assignment", name="overdue_leases"),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(condition=models.Q(("state", "leased")), fields=["expires_at"], name="overdue_leases"),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(fields=["task", "state", "seconds"], name="answers_to_a_task"),
        ),
    ]
