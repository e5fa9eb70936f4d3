from django.urls import include, path
from django.views.generic import TemplateView

from annotation.api.schema import Schema
from frontend.health import health

urlpatterns = [
    path("healthz", health),
    path("r/", include("frontend.participants.urls")),
    path("api/v1/", include("annotation.api.urls")),
    path("api/schema/", Schema.as_view(), name="api-schema"),
    path("api/docs/", TemplateView.as_view(template_name="api/docs.html"), name="api-docs"),
    path("account/tokens/", include("frontend.tokens.urls")),
    path("", include("frontend.accounts.urls")),
    path("", include("frontend.organizers.urls")),
    path("", include("frontend.prolific.urls")),
]
for _name in (
    "competitions",
    "datasets",
    "protocols",
    "study_metrics",
    "planning",
    "systems",
    "calendars",
    "qa_chat",
    "questions",
    "sharing",
):
    try:
        urlpatterns.insert(0, path("", include(f"frontend.{_name}.urls")))
    except Exception as _error:  # UNFINISHED: include them plainly once every part exists
        if not (isinstance(_error, ModuleNotFoundError) and _error.name in f"frontend.{_name}.urls"):
            print(f"The routes of {_name} are left out: {_error!r}", file=__import__("sys").stderr)
