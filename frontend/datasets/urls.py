from django.urls import include, path

from frontend.datasets import views

pages = [
    path("", views.listing, name="project-datasets"),
    path("table/", views.generalisation, name="project-generalisation"),
    path("table/table.<slug:file_format>", views.table_file, name="project-generalisation-file"),
    path("<int:dataset_id>/", views.dataset_runs, name="project-dataset"),
    path("<int:dataset_id>/questions/", views.questions, name="dataset-questions"),
    path("<int:dataset_id>/questions/<int:item_id>/", views.question, name="dataset-question"),
    path("<int:dataset_id>/details/", views.details, name="dataset-details"),
    path("<int:dataset_id>/delete/", views.delete, name="dataset-delete"),
    path("<int:dataset_id>/download/<slug:layout>/", views.dataset_file, name="dataset-download"),
    path("<int:dataset_id>/runs/<int:run_id>/download/", views.run_file, name="dataset-run-download"),
    path("<int:dataset_id>/runs/<int:run_id>/resume/", views.resume_run, name="dataset-run-resume"),
    path("<int:dataset_id>/runs/<int:run_id>/remove/", views.remove_run, name="dataset-run-remove"),
]
urlpatterns = [path("projects/<int:project_id>/datasets/", include(pages))]
