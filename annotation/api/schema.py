from functools import cache
from typing import Any

from drf_spectacular.generators import SchemaGenerator
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import ApiView


@cache
def openapi_document() -> dict[str, Any]:
    """Made once for each process, since anyone may ask for it and it is slow to make."""
    return SchemaGenerator().get_schema(public=True)


class Schema(ApiView):
    authentication_classes = ()
    schema = None

    def get(self, request: Request) -> Response:
        return Response(openapi_document())
