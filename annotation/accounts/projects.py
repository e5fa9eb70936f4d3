"""Who may do what in which project."""

import secrets

from django.db import transaction
from django.db.models import QuerySet

from annotation.models import Membership, Project, Role, Study, User
from scoring.errors import InputError

FIRST_ORGANIZER = "organizer"


def visible_projects(user: User) -> QuerySet[Project]:
    """A superuser runs the installation and could read its database anyway, so they own every project."""
    projects = Project.objects.all() if user.is_superuser else Project.objects.filter(memberships__user=user)
    return projects.order_by("name", "pk")


def visible_studies(user: User) -> QuerySet[Study]:
    return Study.objects.filter(project__in=visible_projects(user)).select_related("project").order_by("-pk")


def role_in(project: Project, user: User) -> Role | None:
    if user.is_superuser:
        return Role.OWNER
    role = project.memberships.filter(user=user).values_list("role", flat=True).first()
    return Role(role) if role else None


@transaction.atomic
def create_project(name: str, owner: User) -> Project:
    project = Project.objects.create(name=name)
    Membership.objects.create(project=project, user=owner, role=Role.OWNER)
    return project


def generate_password(user: User) -> str:
    password = secrets.token_urlsafe(12).replace("-", "x").replace("_", "z")  # so that a double click selects it
    user.set_password(password)
    user.password_is_generated = True
    user.save()
    return password


def first_organizer_password(*, even_if_used: bool = False) -> str | None:
    """A new password for the installation's first account, for as long as nobody has taken that account up."""
    user = User.objects.filter(username=FIRST_ORGANIZER).first()
    if user is None and not User.objects.filter(is_superuser=True).exists():
        return generate_password(User(username=FIRST_ORGANIZER, is_superuser=True))
    if user and user.is_superuser and user.password_is_generated and (even_if_used or user.last_login is None):
        return generate_password(user)
    return None


def operators_project(name: str) -> Project:
    """The project that the command line means by a number or a name, made if need be.

    Any organizer can give a project any name, so a name only finds one that the command line made.
    """
    if name.isascii() and name.isdecimal():
        if found := Project.objects.filter(pk=int(name[:18])).first():
            return found
        raise InputError(f"There is no project number {name}. The number is in the address of its Members page.")
    found = Project.objects.filter(name=name, made_by_operator=True).order_by("pk").first()
    return found or Project.objects.create(name=name[:200], made_by_operator=True)
