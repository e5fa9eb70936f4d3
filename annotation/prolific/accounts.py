"""A project's API token. It has all the rights of its Prolific account, so only a Client ever sees it again."""

import re

from django.views.decorators.debug import sensitive_variables

from annotation.accounts.encryption import seal, unseal
from annotation.models import Project, ProlificAccount
from annotation.prolific.client import Client
from scoring.errors import InputError

PURPOSE = "prolific token"


@sensitive_variables()
def set_token(project: Project, token: str) -> ProlificAccount:
    """Keep a token, once Prolific has accepted it."""
    token = token.strip()
    if not re.fullmatch(r"[!-~]{10,500}", token):
        raise InputError("That is not an API token. Copy it whole from the API tokens page of your Prolific account.")
    Client(token).check_token()
    sealed = seal(token, PURPOSE)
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
    token = unseal(account.sealed_token, PURPOSE)
    if token is None:
        advice = "Ask one of the project's owners to set it again."
        raise InputError(f"The Prolific API token can't be read, as the server's secret key changed. {advice}")
    return Client(token, impatient)
