from django.urls import include, path

from frontend.calendars import benchmarks, playground

pages = [
    path("", playground.listing, name="project-calendars"),
    path("conversations/<int:conversation_id>/", playground.conversation, name="calendar-conversation"),
    path("conversations/<int:conversation_id>/dialogue.jsonl", playground.dialogue_file, name="calendar-dialogue"),
    path("runs/", benchmarks.listing, name="parser-runs"),
    path("runs/<int:parser_run_id>/", benchmarks.run, name="parser-run"),
    path("runs/<int:parser_run_id>/wrong/", benchmarks.wrong_turns, name="parser-run-wrong"),
    path("runs/<int:parser_run_id>/turns.jsonl", benchmarks.turns_file, name="parser-run-turns"),
    path("runs/<int:parser_run_id>/scores.csv", benchmarks.table_file, name="parser-run-table"),
]
urlpatterns = [path("projects/<int:project_id>/calendars/", include(pages))]
