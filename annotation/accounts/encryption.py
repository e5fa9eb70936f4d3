"""Encrypts the credentials that must be used again, so that a copy of the database alone doesn't give them away."""

import base64

from cryptography.fernet import Fernet, InvalidToken
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from django.conf import settings
from django.utils.crypto import salted_hmac
from django.views.decorators.debug import sensitive_variables


@sensitive_variables()
def seal(secret: str, purpose: str) -> str:
    return _cipher(purpose).encrypt(secret.encode()).decode()


@sensitive_variables()
def unseal(sealed: str, purpose: str) -> str | None:
    """None if the server's secret key has changed since."""
    try:
        return _cipher(purpose).decrypt(sealed).decode()
    except InvalidToken:
        return None


def _cipher(purpose: str) -> Fernet:
    key = HKDF(SHA256(), length=32, salt=None, info=f"juryroom {purpose}".encode()).derive(settings.SECRET_KEY.encode())
    return Fernet(base64.urlsafe_b64encode(key))


def key_fingerprint(secret_key: str | None = None) -> str:
    """Tells two secret keys apart without giving either away."""
    return salted_hmac("juryroom key fingerprint", "", secret_key, algorithm="sha256").hexdigest()[:16]
