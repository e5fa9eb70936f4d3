from django.urls import path

from frontend.tokens import views

urlpatterns = [
    path("", views.tokens, name="api-tokens"),
    path("<slug:key>/revoke/", views.revoke, name="api-token-revoke"),
]
