from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse

from annotation.models import Study


def health(request: HttpRequest) -> HttpResponse:
    """Ready means that answers can be stored. Workers don't count, since rating goes on without them."""
    try:
        Study.objects.exists()
    except DatabaseError:
        return HttpResponse("The database is unavailable.\n", content_type="text/plain", status=503)
    return HttpResponse("ok\n", content_type="text/plain")
