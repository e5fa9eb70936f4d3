from datetime import datetime
from typing import Any

from django.http import Http404
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.accounts import api_tokens
from annotation.api.base import OrganizerView, operation
from annotation.api.responses import paged
from annotation.api.shapes import Body, Page, Reply


class NewToken(Body):
    days: int | None = Field(api_tokens.DEFAULT_DAYS, ge=1, le=3650, description="Null lasts until it is revoked.")


class TokenInfo(Reply):
    key: str = Field(description="The token's first characters, which name it.")
    created_at: datetime
    expires_at: datetime | None


class IssuedToken(TokenInfo):
    token: str = Field(description="Shown only this once.")


def token_info(token: Any) -> TokenInfo:
    return TokenInfo(key=token.token_key, created_at=token.created, expires_at=token.expiry)


class Tokens(OrganizerView):
    tag = "Tokens"
    open_to_entrants = True

    @operation("list_tokens", returns=Page[TokenInfo])
    def get(self, request: Request) -> Response:
        """List your tokens."""
        return paged(request, api_tokens.live_tokens(self.user), token_info)

    @operation("create_token", body=NewToken, returns=IssuedToken, status=201)
    def post(self, request: Request, body: NewToken) -> IssuedToken:
        """Make a token.

        It expires no later than the one that asks for it, so a leaked token can't prolong itself.
        """
        token, secret = api_tokens.create(self.user, body.days, token_info(request.auth).expires_at)
        return IssuedToken(**dict(token_info(token)), token=secret)


class Token(OrganizerView):
    tag = "Tokens"
    open_to_entrants = True

    @operation("revoke_token")
    def delete(self, request: Request, key: str) -> None:
        """Revoke one of your tokens."""
        if not api_tokens.revoke(self.user, key):
            raise Http404
