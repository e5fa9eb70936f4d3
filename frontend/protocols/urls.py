from django.urls import include, path

from frontend.protocols import views

evaluation = [
    path("", views.evaluation, name="evaluation"),
    path("change/", views.change, name="change-evaluation"),
    path("comparison.<slug:file_format>", views.table, name="evaluation-table"),
    path("runs/<int:run_id>/", views.run, name="protocol-run"),
    path("runs/<int:run_id>/<slug:kind>.jsonl", views.run_file, name="protocol-run-file"),
]
urlpatterns = [
    path("projects/<int:project_id>/protocols/", views.listing, name="project-protocols"),
    path("projects/<int:project_id>/protocols/<int:evaluation_id>/", include(evaluation)),
]
