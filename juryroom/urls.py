from django.urls import include, path
from django.views.generic import TemplateView

from annotation.api.schema import Schema
from frontend.health import health

handler400 = "frontend.request_limits.bad_request"
handler500 = "frontend.errors.server_error"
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
    path("", include("frontend.sharing.urls")),
    path("", include("frontend.systems.urls")),
    path("", include("frontend.planning.urls")),
    path("", include("frontend.study_metrics.urls")),
    path("", include("frontend.qa_chat.urls")),
    path("", include("frontend.questions.urls")),
    path("", include("frontend.competitions.urls")),
    path("", include("frontend.datasets.urls")),
    path("", include("frontend.protocols.urls")),
    path("", include("frontend.calendars.urls")),
]
