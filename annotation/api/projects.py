"""Projects, their members, and invitations to join them."""

from datetime import datetime

from django.shortcuts import get_object_or_404
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import models
from annotation.accounts import members, projects
from annotation.api.base import OrganizerView, ProjectView, operation
from annotation.api.errors import blaming
from annotation.api.responses import paged
from annotation.api.shapes import Body, Page, Reply
from annotation.models import Role


class ProjectName(Body):
    name: str


class ProjectInfo(Reply):
    id: int
    name: str
    role: Role = Field(description="Yours.")
    created_at: datetime


class NewRole(Body):
    role: Role


class MemberInfo(Reply):
    id: int
    username: str
    email: str | None = Field(description="Null unless you are an owner.")
    role: Role


class NewInvitation(Body):
    email: str = Field(examples=["name@example.org"])
    role: Role


class InvitationInfo(Reply):
    id: int
    email: str
    role: Role
    expires_at: datetime


class IssuedInvitation(InvitationInfo):
    link: str = Field(description="Shown only this once. Pass it on yourself unless it was `emailed`.")
    emailed: bool


class InvitationSecret(Body):
    secret: str = Field(description="The last part of the path in the invitation's link.")


def project_info(project: models.Project, role: str) -> ProjectInfo:
    return ProjectInfo(id=project.pk, name=project.name, role=Role(role), created_at=project.created_at)


def member_info(member: models.Membership, with_email: bool = True) -> MemberInfo:
    email = member.user.email if with_email else None
    return MemberInfo(id=member.pk, username=member.user.username, email=email, role=Role(member.role))


class Projects(OrganizerView):
    tag = "Projects"

    @operation("list_projects", returns=Page[ProjectInfo])
    def get(self, request: Request) -> Response:
        """List your projects."""
        roles = {} if self.user.is_superuser else dict(self.user.memberships.values_list("project_id", "role"))
        visible = projects.visible_projects(self.user)
        return paged(request, visible, lambda project: project_info(project, roles.get(project.pk, Role.OWNER)))

    @operation("create_project", body=ProjectName, returns=ProjectInfo, status=201)
    def post(self, request: Request, body: ProjectName) -> ProjectInfo:
        """Make a project, with you as its owner."""
        with blaming("name"):
            return project_info(members.start_project(body.name, self.user), Role.OWNER)


class Project(ProjectView):
    tag = "Projects"

    @operation("get_project", Role.VIEWER, returns=ProjectInfo)
    def get(self, request: Request) -> ProjectInfo:
        """Read a project."""
        return project_info(self.project, self.role)

    @operation("rename_project", Role.OWNER, body=ProjectName, returns=ProjectInfo)
    def patch(self, request: Request, body: ProjectName) -> ProjectInfo:
        """Rename a project."""
        with blaming("name"):
            members.rename_project(self.project, body.name)
        return project_info(self.project, self.role)


class Departure(ProjectView):
    tag = "Projects"

    @operation("leave_project", Role.VIEWER)
    def post(self, request: Request) -> None:
        """Leave a project.

        Its last owner can't.
        """
        members.remove_member(get_object_or_404(self.project.memberships, user=self.user))


class Members(ProjectView):
    tag = "Members"

    @operation("list_members", Role.VIEWER, returns=Page[MemberInfo])
    def get(self, request: Request) -> Response:
        """List a project's members."""
        members = self.project.memberships.select_related("user").order_by("pk")
        return paged(request, members, lambda member: member_info(member, self.role == Role.OWNER))


class Member(ProjectView):
    tag = "Members"

    @operation("change_role", Role.OWNER, body=NewRole, returns=MemberInfo)
    def patch(self, request: Request, member_id: int, body: NewRole) -> MemberInfo:
        """Change a member's role."""
        member = get_object_or_404(self.project.memberships, pk=member_id)
        with blaming("role"):
            members.change_role(member, body.role)
        return member_info(member)

    @operation("remove_member", Role.OWNER)
    def delete(self, request: Request, member_id: int) -> None:
        """Remove a member."""
        members.remove_member(get_object_or_404(self.project.memberships, pk=member_id))


class Invitations(ProjectView):
    tag = "Members"

    @operation("list_invitations", Role.OWNER, returns=Page[InvitationInfo])
    def get(self, request: Request) -> Response:
        """List the invitations that can still be accepted."""
        return paged(request, members.open_invitations(self.project), InvitationInfo.model_validate)

    @operation("invite_member", Role.OWNER, body=NewInvitation, returns=IssuedInvitation, status=201)
    def post(self, request: Request, body: NewInvitation) -> IssuedInvitation:
        """Invite someone to the project.

        It replaces any earlier invitation to the address.
        """
        with blaming("email"):
            sent = members.invite(self.project, body.email, body.role, self.user)
        info = InvitationInfo.model_validate(sent.invitation)
        return IssuedInvitation(**dict(info), link=sent.link, emailed=sent.emailed)


class Invitation(ProjectView):
    tag = "Members"

    @operation("revoke_invitation", Role.OWNER)
    def delete(self, request: Request, invitation_id: int) -> None:
        """Withdraw an invitation."""
        members.revoke_invitation(get_object_or_404(self.project.invitations, pk=invitation_id))


class Acceptance(OrganizerView):
    tag = "Members"
    open_to_entrants = True

    @operation("accept_invitation", body=InvitationSecret, returns=ProjectInfo)
    def post(self, request: Request, body: InvitationSecret) -> ProjectInfo:
        """Accept an invitation that you were sent."""
        with blaming("secret"):
            member = members.accept_invitation(body.secret, self.user)
        return project_info(member.project, member.role)
