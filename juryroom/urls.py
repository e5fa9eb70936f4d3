from django.urls import include, path

from frontend.health import health

urlpatterns = [
    path("healthz", health),
    path("r/", include("frontend.participants.urls")),
    path("", include("frontend.accounts.urls")),
    path("", include("frontend.organizers.urls")),
    path("", include("frontend.prolific.urls")),
]
