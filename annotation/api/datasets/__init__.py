from django.urls import path

from annotation.api.datasets import views

ONE = "projects/<int:project_id>/datasets/<int:dataset_id>/"
urlpatterns = [
    path("projects/<int:project_id>/datasets/", views.Datasets.as_view()),
    path(ONE, views.OneDataset.as_view()),
    path(ONE + "questions/", views.Questions.as_view()),
    path(ONE + "download/", views.DatasetFile.as_view()),
    path(ONE + "predictions/", views.Predictions.as_view()),
    path(ONE + "runs/", views.Runs.as_view()),
    path(ONE + "runs/<int:run_id>/", views.OneRun.as_view()),
    path(ONE + "runs/<int:run_id>/resume/", views.Resumption.as_view()),
    path(ONE + "runs/<int:run_id>/download/", views.RunFile.as_view()),
    path("projects/<int:project_id>/generalisation/", views.Table.as_view()),
    path("projects/<int:project_id>/generalisation/table.<slug:file_format>", views.TableFile.as_view()),
]
