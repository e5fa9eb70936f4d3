"""An account's API tokens. Only a digest of each is kept, so it can be shown just once."""

from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone
from knox.models import AuthToken

from annotation.models import User
from scoring.errors import InputError

DEFAULT_DAYS = 90
MAX_TOKENS = 50


def live_tokens(user: User) -> QuerySet[AuthToken]:
    return AuthToken.objects.filter(user=user).exclude(expiry__lt=timezone.now()).order_by("-created", "pk")


def create(user: User, days: int | None, no_later_than: datetime | None = None) -> tuple[AuthToken, str]:
    """The stored token and its secret. Without `days` or `no_later_than`, it lasts until it is revoked."""
    if live_tokens(user).count() >= MAX_TOKENS:
        raise InputError(f"You have {MAX_TOKENS} tokens, which is the most. Revoke one first.")
    token, secret = AuthToken.objects.create(user, timedelta(days) if days else None)
    if no_later_than and (token.expiry is None or token.expiry > no_later_than):
        token.expiry = no_later_than
        token.save(update_fields=["expiry"])
    return token, secret


def revoke(user: User, key: str) -> bool:
    """`key` is the start of the token, as listed. False means that the user has no such token."""
    return bool(AuthToken.objects.filter(user=user, token_key=key).delete()[0])


def revoke_all(user: User) -> None:
    AuthToken.objects.filter(user=user).delete()
