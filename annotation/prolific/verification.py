"""Asks whether Prolific really sent this person: by the link's signature, or else by looking the submission up."""

import threading
import time
from urllib.parse import urlsplit

import jwt
from django.db import transaction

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
    signed_study = None
    if link.signed_links and link.workspace_id:
        expected = {"PROLIFIC_PID": person, "SESSION_ID": submission, "workspace_id": link.workspace_id}
        try:
            signed_study = _signed_study(study, expected, signed)
        except (jwt.PyJWTError, ValueError):
            return False
        if signed_study is None:
            return False
        if signed_study in (link.remote_id, *link.child_ids):
            return True
        # It may be a child study that nobody has come from yet, and only the submission names its parent.
    found = client_for(study.project, impatient=True).submission(submission)
    if found is None or found.participant != person or signed_study not in (None, found.study_id):
        return False
    if link.remote_id not in (found.study_id, found.parent_study_id):
        return False
    add_study(link, found.study_id)
    # Whoever has given their place up can't be paid, so they must not start.
    return found.status not in ProlificSubmission.GIVEN_UP


def add_study(link: ProlificStudy, remote_id: str | None) -> None:
    """Note another Prolific study that entrants come from, so that a sync asks for its list too."""
    if remote_id in (None, link.remote_id, *link.child_ids):
        return
    with transaction.atomic():
        link.refresh_from_db(fields=["child_ids"], from_queryset=ProlificStudy.objects.select_for_update())
        link.child_ids = sorted({*link.child_ids, remote_id})
        link.save(update_fields=["child_ids"])


def _signed_study(study: Study, expected: dict[str, str], signed: str) -> str | None:
    """The Prolific study that the link was signed for, if it is this person's link to us."""
    key = signing_keys.find(str(jwt.get_unverified_header(signed).get("kid")))
    if key is None:
        return None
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
    theirs = all(values.get(name) == value for name, value in expected.items())
    return values.get("STUDY_ID") if for_us and theirs else None
