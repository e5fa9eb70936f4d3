import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from smtplib import SMTPException

import pytest
from django.db import connection

from annotation.accounts import members, projects
from annotation.models import Invitation, Project, User
from scoring.errors import InputError
from tests.builders import PASSWORD, make_member

pytestmark = pytest.mark.django_db


@pytest.fixture
def project():
    return Project.objects.create(name="Lab")


@pytest.fixture
def owner(project):
    return make_member(project, "owner")


@pytest.fixture
def outsider():
    return User.objects.create_user("outsider", "outsider@example.org", PASSWORD)


def secret_of(sent):
    return sent.link.split("/")[-2]


def proof_in(message):
    return re.search(r"proof=(\w+)", message.body)[1]


def at_once(*actions):
    """Whether each action succeeded."""
    barrier = threading.Barrier(len(actions))

    def attempt(action):
        barrier.wait()
        try:
            action()
        except InputError:
            return False
        finally:
            connection.close()
        return True

    with ThreadPoolExecutor(len(actions)) as pool:
        return sorted(pool.map(attempt, actions))


def test_renaming_tidies_the_name(project):
    members.rename_project(project, "  Dialogue\n lab ")
    assert Project.objects.get().name == "Dialogue lab"


@pytest.mark.parametrize("name", ["", " \n", "x" * 201, "a\0b"])
def test_a_bad_name_is_refused(project, name):
    with pytest.raises(InputError, match="1 to 200"):
        members.rename_project(project, name)


@pytest.mark.parametrize(
    ("email", "role", "remedy"),
    [
        ("nobody", "viewer", "one e-mail address"),
        ("a@example.org\nBcc: b@example.org", "viewer", "one e-mail address"),
        ("a" * 250 + "@example.org", "viewer", "254"),
        ("a@example.org", "admin", "viewer, editor, owner"),
    ],
)
def test_a_bad_invitation_is_refused(project, owner, email, role, remedy):
    with pytest.raises(InputError, match=remedy):
        members.invite(project, email, role, owner)
    assert not Invitation.objects.exists()


def test_only_an_owner_invites(project):
    with pytest.raises(InputError, match="Only an owner"):
        members.invite(project, "new@example.org", "viewer", make_member(project, "editor"))


def test_an_invitation_works_once_and_its_secret_is_not_stored(project, owner, outsider):
    secret = secret_of(members.invite(project, "outsider@example.org", "editor", owner))
    assert secret not in str(Invitation.objects.values().get())

    members.accept_invitation(secret, outsider)

    assert projects.role_in(project, outsider) == "editor"
    with pytest.raises(InputError, match="was used"):
        members.accept_as_newcomer(secret, "second", PASSWORD)


def test_an_invitation_expires(project, owner, outsider):
    sent = members.invite(project, "new@example.org", "viewer", owner)
    end = sent.invitation.expires_at

    assert members.find_invitation(secret_of(sent), end - timedelta(seconds=1)) == sent.invitation
    with pytest.raises(InputError, match="expired"):
        members.accept_invitation(secret_of(sent), outsider, end)


def test_revoking_or_inviting_again_ends_the_earlier_link(project, owner):
    first = members.invite(project, "New@Example.org", "owner", owner)
    second = members.invite(project, "new@example.org", "viewer", owner)
    assert list(members.open_invitations(project)) == [second.invitation]

    members.revoke_invitation(second.invitation)

    for sent in (first, second):
        with pytest.raises(InputError):
            members.find_invitation(secret_of(sent))


def test_invitations_die_for_good_with_their_senders_ownership(project, owner):
    make_member(project, "owner", "other")
    members.invite(project, "new@example.org", "owner", owner)
    membership = owner.memberships.get()

    members.change_role(membership, "editor")
    members.change_role(membership, "owner")

    assert not members.open_invitations(project).exists()


def test_a_superusers_invitations_last_while_they_are_one(project):
    operator = User.objects.create_superuser("operator")
    members.invite(project, "new@example.org", "owner", operator)
    assert members.open_invitations(project).exists()

    User.objects.update(is_superuser=False)
    assert not members.open_invitations(project).exists()


def test_a_member_neither_uses_up_a_link_nor_changes_role_by_it(project, owner):
    sent = members.invite(project, "new@example.org", "viewer", owner)
    with pytest.raises(InputError, match="already in"):
        members.accept_invitation(secret_of(sent), owner)

    assert projects.role_in(project, owner) == "owner"
    assert members.open_invitations(project).exists()


@pytest.mark.parametrize("email", ["outsider@example.org", "unknown@example.org"])
def test_the_shown_link_neither_claims_nor_reveals_an_address(project, owner, outsider, email):
    sent = members.invite(project, email, "viewer", owner)

    made = members.accept_as_newcomer(secret_of(sent), "newcomer", "another passphrase", proof="guess").user

    assert made.email == ""
    assert User.objects.get(email="outsider@example.org").check_password(PASSWORD)
    assert projects.role_in(project, outsider) is None


def test_the_mailed_link_gives_the_account_its_address(project, owner, settings, mailoutbox):
    settings.SENDS_EMAIL = True
    sent = members.invite(project, "new@example.org", "viewer", owner)
    (message,) = mailoutbox
    assert sent.emailed and message.to == ["new@example.org"] and sent.link in message.body
    assert proof_in(message) not in sent.link

    made = members.accept_as_newcomer(secret_of(sent), " Newcomer", PASSWORD, proof_in(message)).user

    assert (made.username, made.email, made.is_superuser) == ("newcomer", "new@example.org", False)


def test_the_mailed_link_sends_an_account_holder_to_sign_in(project, owner, outsider, settings, mailoutbox):
    settings.SENDS_EMAIL = True
    sent = members.invite(project, "Outsider@example.org", "viewer", owner)
    with pytest.raises(InputError, match="Sign in to accept"):
        members.accept_as_newcomer(secret_of(sent), "again", PASSWORD, proof_in(mailoutbox[0]))


def test_an_invitation_outlives_a_failing_mail_server(project, owner, settings, monkeypatch):
    def refuse(*arguments):
        raise SMTPException("closed")

    settings.SENDS_EMAIL = True
    monkeypatch.setattr(members, "send_mail", refuse)
    sent = members.invite(project, "new@example.org", "viewer", owner)

    assert not sent.emailed
    assert members.find_invitation(secret_of(sent)) == sent.invitation


@pytest.mark.parametrize(
    ("username", "password", "remedy"),
    [("OWNER", PASSWORD, "taken"), ("owner@example.org", PASSWORD, "letters"), ("new", "password", "too common")],
)
def test_a_refused_newcomer_leaves_no_account_and_keeps_the_link(project, owner, username, password, remedy):
    sent = members.invite(project, "new@example.org", "viewer", owner)
    with pytest.raises(InputError, match=remedy):
        members.accept_as_newcomer(secret_of(sent), username, password)

    assert list(User.objects.all()) == [owner]
    assert members.open_invitations(project).exists()


def test_the_last_owner_stays(project, owner):
    make_member(project, "editor")
    with pytest.raises(InputError, match="needs an owner"):
        members.remove_member(owner.memberships.get())
    with pytest.raises(InputError, match="needs an owner"):
        members.change_role(owner.memberships.get(), "viewer")
    assert projects.role_in(project, owner) == "owner"


@pytest.mark.django_db(transaction=True)
def test_two_owners_cannot_both_step_down_at_once(project, owner):
    first, second = owner.memberships.get(), make_member(project, "owner", "other").memberships.get()

    outcomes = at_once(lambda: members.remove_member(first), lambda: members.change_role(second, "viewer"))

    assert outcomes == [False, True]
    assert project.memberships.filter(role="owner").count() == 1


@pytest.mark.django_db(transaction=True)
def test_one_link_used_twice_at_once_makes_one_account(project, owner):
    secret = secret_of(members.invite(project, "new@example.org", "viewer", owner))

    outcomes = at_once(
        lambda: members.accept_as_newcomer(secret, "first", PASSWORD),
        lambda: members.accept_as_newcomer(secret, "second", PASSWORD),
    )

    assert outcomes == [False, True]
    assert User.objects.count() == project.memberships.count() == 2
