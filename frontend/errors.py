from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import translation


def form_expired(request: HttpRequest, reason: str = "") -> HttpResponse:
    with translation.override(translation.get_language_from_request(request)):
        return render(request, "form_expired.html", status=403)
