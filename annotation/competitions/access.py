"""What entrants and the public may see and do, and when. Pages and the API both ask here."""

import re
from datetime import datetime, timedelta
from typing import Literal

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.accounts import projects
from annotation.competitions import clock
from annotation.models import User
from annotation.models.competitions import Competition, EntrantFile, Phase, Registration
from scoring.errors import InputError

Stage = Literal["upcoming", "open", "closed"]
# A metric's remarks on the references, such as which are blank, are for organizers. Its baselines are for all.
_ABOUT_REFERENCES = re.compile(r"(?!For scale).*\b(references?|gold)\b", re.IGNORECASE | re.DOTALL)


class NotAllowed(InputError):
    """A rule of the competition stands in the way, and not a fault in what was sent."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def visible_competitions(user: User | None) -> QuerySet[Competition]:
    """A project's members see its drafts as entrants will."""
    own = Q(project__in=projects.visible_projects(user)) if user else Q(pk=None)
    return Competition.objects.filter(Q(published=True) | own).order_by("-pk")


def stage(phase: Phase, now: datetime | None = None) -> Stage:
    now = now or timezone.now()
    if phase.opens_at and now < phase.opens_at:
        return "upcoming"
    # The deadline's own second still counts.
    return "closed" if phase.closes_at and now >= phase.closes_at + timedelta(seconds=1) else "open"


def shows_board(phase: Phase) -> bool:
    return stage(phase) == "closed" or (stage(phase) == "open" and phase.hide == Phase.Secrecy.NOTHING)


def shows_own_scores(phase: Phase) -> bool:
    return stage(phase) == "closed" or phase.hide != Phase.Secrecy.SCORES


def warnings_for_entrants(warnings: list[str]) -> list[str]:
    return [warning for warning in warnings if not _ABOUT_REFERENCES.match(warning)]


def registration_of(competition: Competition, user: User | None) -> Registration | None:
    return competition.registrations.filter(user=user).select_related("team").first() if user else None


def has_accepted(competition: Competition, registration: Registration) -> bool:
    return competition.document["terms"] in ("", registration.terms)


def registered(competition: Competition, user: User | None) -> Registration:
    if registration := registration_of(competition, user):
        return registration
    raise NotAllowed("not_registered", _("Register for the competition first."))


def entrant(competition: Competition, user: User | None) -> Registration:
    """The registration of someone who may download and submit."""
    registration = registered(competition, user)
    if registration.team.excluded:
        raise NotAllowed("excluded", _("The organizers have excluded your team. Write to them to ask why."))
    if not has_accepted(competition, registration):
        raise NotAllowed("terms_changed", _("The terms have changed. Accept them again on your team's page."))
    return registration


def check_open(phase: Phase, now: datetime | None = None) -> None:
    _check_begun(phase, now)
    if phase.closes_at and stage(phase, now) == "closed":
        deadline = clock.stated(phase.closes_at, phase.competition.document["time_zone"])
        raise NotAllowed("closed", _("This phase closed on %(time)s.") % {"time": deadline})


def why_no_board(phase: Phase) -> str:
    return _not_yet(phase) or _("The leaderboard is hidden until the phase ends.")


def check_download(competition: Competition, file: EntrantFile, user: User | None) -> None:
    if user and projects.role_in(competition.project, user):
        return
    if file.phase:
        _check_begun(file.phase)
    if competition.document["terms"]:
        entrant(competition, user)


def _check_begun(phase: Phase, now: datetime | None = None) -> None:
    if reason := _not_yet(phase, now):
        raise NotAllowed("not_open", reason)


def _not_yet(phase: Phase, now: datetime | None = None) -> str:
    if not phase.opens_at or stage(phase, now) != "upcoming":
        return ""
    opening = clock.stated(phase.opens_at, phase.competition.document["time_zone"])
    return _("This phase opens on %(time)s.") % {"time": opening}
