from django.urls import path

from frontend.sharing import organizers, public

urlpatterns = [
    path("studies/<int:study_id>/report/", organizers.report, name="study-report"),
    path("studies/<int:study_id>/report/report.zip", organizers.report_zip, name="study-report-zip"),
    path("studies/<int:study_id>/report/link/", organizers.link, name="study-results-link"),
    path("results/<slug:token>/", public.results, name="public-results"),
    path("results/<slug:token>/<str:name>", public.result_file, name="public-result-file"),
]
