"""Asks whether Prolific really sent this person: by the link's signature, or else by looking the submission up."""

import threading
import time
from contextlib import suppress
from urllib.parse import urlsplit

import jwt

from annotation.models import ProlificStudy, ProlificSubmission, Study
from annotation.prolific.accounts import client_for
from annotation.prolific.client import Client, ProlificError

ISSUER = "https://www.prolific.com"
CLOCK_SKEW_SECONDS = 30
KEYS_LAST_SECONDS = 12 * 3600
# Anyone can send a made-up key ID, and each must not cost a call to Prolific.
KEYS_REST_SECONDS = 10


class SigningKeys:
    """Prolific's public keys, as this process last fetched them."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._keys: dict[str, jwt.PyJWK] = {}
        self._fetched_at = self._tried_at = float("-inf")

    def find(self, key_id: str) -> jwt.PyJWK | None:
        """Raises ProlificError if the key is new to us and Prolific can't be asked."""
        if key_id in self._keys and time.monotonic() - self._fetched_at < KEYS_LAST_SECONDS:
            return self._keys[key_id]
        with self._lock:
            if time.monotonic() - self._tried_at >= KEYS_REST_SECONDS:
                self._fetch()
            if key_id not in self._keys and self._fetched_at < self._tried_at:
                raise ProlificError("Prolific's signing keys can't be fetched.")
            return self._keys.get(key_id)

    def _fetch(self) -> None:
        try:
            keys = jwt.PyJWKSet(Client(impatient=True).signing_keys().keys).keys
        except (ProlificError, jwt.PyJWTError):
            self._tried_at = time.monotonic()  # the old keys serve meanwhile
            return
        self._keys = {key.key_id: key for key in keys if key.key_id}
        self._fetched_at = self._tried_at = time.monotonic()


signing_keys = SigningKeys()


def vouches_for(study: Study, link: ProlificStudy, person: str, submission: str, signed: str) -> bool:
    """Raises InputError when Prolific can't be asked."""
    if link.signed_links and link.workspace_id:
        expected = {
            "PROLIFIC_PID": person,
            "SESSION_ID": submission,
            "STUDY_ID": link.remote_id,
            "workspace_id": link.workspace_id,
        }
        with suppress(jwt.PyJWTError, ValueError):
            return _signed_for(study, expected, signed)
        return False
    try:
        found = client_for(study.project, impatient=True).submission(submission)
    except ProlificError as error:
        if error.status in (400, 403, 404):
            return False
        raise
    # Whoever has given their place up can't be paid, so they must not start.
    return (found.participant, found.study_id) == (person, link.remote_id) and (
        found.status not in ProlificSubmission.GIVEN_UP
    )


def _signed_for(study: Study, expected: dict[str, str], signed: str) -> bool:
    key = signing_keys.find(str(jwt.get_unverified_header(signed).get("kid")))
    if key is None:
        return False
    claims = jwt.decode(
        signed,
        key,
        algorithms=["RS256"],
        issuer=ISSUER,
        subject=expected["SESSION_ID"],
        leeway=CLOCK_SKEW_SECONDS,
        # The audience is the whole link with its query, so only its host is compared, below.
        options={"require": ["iss", "iat", "exp", "aud", "sub", "prolific"], "verify_aud": False},
    )
    audiences = claims["aud"] if isinstance(claims["aud"], list) else [claims["aud"]]
    values = claims["prolific"] if isinstance(claims["prolific"], dict) else {}
    for_us = any(urlsplit(str(audience)).hostname == urlsplit(study.link).hostname for audience in audiences)
    return for_us and all(values.get(name) == value for name, value in expected.items())
