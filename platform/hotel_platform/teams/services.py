"""Forming a team by invitation, and leaving it."""

import re
import unicodedata
from contextlib import suppress
from typing import Final

from django.db import IntegrityError, transaction
from django.db.models import ProtectedError
from django.urls import reverse
from django.utils import timezone

from hotel_platform import hooks
from hotel_platform.accounts.models import User, Visitor
from hotel_platform.accounts.services.users import RESERVED_PATTERN, get_reserved_names
from hotel_platform.core.errors import ConflictError, ForbiddenError, QuotaError, RefusedError
from hotel_platform.hooks import Notice, NoticeKind
from hotel_platform.teams import conf
from hotel_platform.teams.models import MAX_NAME_LENGTH, Membership, Team, TeamInvitation

MAX_TEAMS_PER_USER: Final = 10
_NAME = re.compile(r"\w[\w .+'()-]*")


def clean_name(text: str, kind: str) -> str:
    """Normalise the name of a team or a bot. Raises `RefusedError` if it is invalid."""
    name = " ".join(unicodedata.normalize("NFKC", text).split())
    if len(name) > MAX_NAME_LENGTH or not _NAME.fullmatch(name):
        raise RefusedError(
            f"A {kind}'s name is 1 to {MAX_NAME_LENGTH} letters, digits, spaces and . + ' ( ) - _, "
            "and starts with a letter or digit."
        )
    return name


def is_member(team: Team, user: Visitor) -> bool:
    return isinstance(user, User) and team.memberships.filter(user=user).exists()


def create_team(name: str, *, by: User) -> Team:
    name = clean_name(name, "team")
    taken = ConflictError(f"A team or a user is already called {name}. Choose another name.")
    usernames = map(str.casefold, User.objects.values_list("username", flat=True))
    if RESERVED_PATTERN.fullmatch(name) or name.casefold() in {*usernames, *get_reserved_names()}:
        raise taken
    try:
        with transaction.atomic():
            team = Team.objects.create(name=name)
            _join(team, by)
    except IntegrityError:
        raise taken from None
    return team


@transaction.atomic
def invite(team: Team, username: str, *, by: User) -> TeamInvitation:
    _lock(team)
    _require_member(team, by)
    user = User.objects.named(username)
    if user is None:
        raise RefusedError(f"Nobody is called {username[:40]}. They must sign up first.")
    if is_member(team, user):
        raise ConflictError(f"{user} is in {team} already.")
    if team.memberships.count() + team.invitations.exclude(user=user).count() >= conf.TEAM_SIZE:
        raise ConflictError(f"A team has {conf.TEAM_SIZE} people at most, counting those who are invited.")
    invitation, is_new = TeamInvitation.objects.get_or_create(team=team, user=user)
    if is_new:
        text, key = f"You are invited to join the team {team}.", f"team:{team.pk}:{timezone.localdate()}"
        hooks.notify.call([user.pk], Notice(NoticeKind.INVITATION, text, reverse("my-teams"), key))
    return invitation


@transaction.atomic
def accept(invitation: TeamInvitation, *, by: User) -> None:
    if invitation.user_id != by.pk:
        raise ForbiddenError("Only the person who is invited can accept.")
    hooks.before_author_action.call()
    _lock(invitation.team)
    if not TeamInvitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise ConflictError("This invitation has just been withdrawn.")
    _join(invitation.team, by)
    _announce_change(invitation.team)


def delete_invitation(invitation: TeamInvitation, *, by: User) -> None:
    """The invited user declines, or a member withdraws the invitation."""
    if invitation.user_id != by.pk:
        _require_member(invitation.team, by)
    TeamInvitation.objects.filter(pk=invitation.pk).delete()


@transaction.atomic
def leave(team: Team, *, by: User) -> None:
    """The bots stay with the team. An empty team's bots stop playing; one without bots is deleted."""
    hooks.before_author_action.call()
    _lock(team)
    _require_member(team, by)
    _announce_change(team)
    team.memberships.filter(user=by).delete()
    if not team.memberships.exists():
        team.invitations.all().delete()
        with suppress(ProtectedError):  # Its bots still refer to it.
            Team.objects.filter(pk=team.pk).delete()


def _announce_change(team: Team) -> None:
    people = list(team.memberships.values_list("user", flat=True))
    # Receivers lock ladders, which an upload does before it locks the team.
    transaction.on_commit(lambda: hooks.on_team_changed.call(people), robust=True)


def _lock(team: Team) -> None:
    Team.objects.select_for_update(no_key=True).filter(pk=team.pk).first()


def _require_member(team: Team, user: User) -> None:
    if not is_member(team, user):
        raise ForbiddenError(f"Only a member of {team} may do this.")


def _join(team: Team, user: User) -> None:
    if user.memberships.count() >= MAX_TEAMS_PER_USER:
        raise QuotaError(f"You are in {MAX_TEAMS_PER_USER} teams, which is the limit. Leave one first.")
    Membership.objects.create(team=team, user=user)
