"""A project's API token. It has all the rights of its Prolific account, so only a Client ever sees it again."""

import base64
import re

from cryptography.fernet import Fernet, InvalidToken
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from django.conf import settings
from django.views.decorators.debug import sensitive_variables

from annotation.models import Project, ProlificAccount
from annotation.prolific.client import Client
from scoring.errors import InputError


@sensitive_variables()
def set_token(project: Project, token: str) -> ProlificAccount:
    """Keep a token, once Prolific has accepted it."""
    token = token.strip()
    if not re.fullmatch(r"[!-~]{10,500}", token):
        raise InputError("That is not an API token. Copy it whole from the API tokens page of your Prolific account.")
    Client(token).check_token()
    sealed = _cipher().encrypt(token.encode()).decode()
    return ProlificAccount.objects.update_or_create(project=project, defaults={"sealed_token": sealed})[0]


def remove_token(project: Project) -> None:
    ProlificAccount.objects.filter(project=project).delete()


def account_of(project: Project) -> ProlificAccount | None:
    return ProlificAccount.objects.filter(project=project).first()


@sensitive_variables()
def client_for(project: Project, *, impatient: bool = False) -> Client:
    account = account_of(project)
    if account is None:
        raise InputError("This project has no Prolific API token. Ask one of its owners to set one.")
    try:
        return Client(_cipher().decrypt(account.sealed_token).decode(), impatient)
    except InvalidToken:
        advice = "Ask one of the project's owners to set it again."
        raise InputError(
            f"The Prolific API token can't be read, as the server's secret key changed. {advice}"
        ) from None


def _cipher() -> Fernet:
    key = HKDF(SHA256(), length=32, salt=None, info=b"juryroom prolific token").derive(settings.SECRET_KEY.encode())
    return Fernet(base64.urlsafe_b64encode(key))
