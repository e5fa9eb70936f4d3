from django.urls import include, path

from annotation.api.base import UnknownPath

urlpatterns = [
    path("", include("annotation.api.prolific")),
    path("<path:unknown>", UnknownPath.as_view()),
]
