from django.urls import path

from frontend.study_metrics import views

urlpatterns = [
    path("studies/<int:study_id>/metrics/", views.metrics, name="study-metrics"),
    path("studies/<int:study_id>/metrics/files/<str:name>", views.metric_file, name="study-metric-file"),
    path("studies/<int:study_id>/metrics/<slug:metric>/", views.score, name="study-score"),
]
