from django import db
from django.http import HttpRequest, HttpResponse

from annotation.models import Study
from annotation.outages import RETRY_SECONDS


def health(request: HttpRequest) -> HttpResponse:
    """Ready means that the database answers. Workers don't count, since rating goes on without them."""
    try:
        Study.objects.exists()
    except db.Error:
        headers = {"Retry-After": RETRY_SECONDS}
        return HttpResponse("The database is unavailable.\n", content_type="text/plain", status=503, headers=headers)
    return HttpResponse("ok\n", content_type="text/plain")
