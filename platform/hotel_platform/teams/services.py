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


def get_taken_names() -> set[str]:
    """The names, case-folded, that a new team cannot have because pages show them as bots' authors."""
    return {*map(str.casefold, User.objects.values_list("username", flat=True)), *get_reserved_names()}


def create_team(name: str, *, by: User) -> Team:
    name = clean_name(name, "team")
    taken = ConflictError(f"A team or a user is already called {name}. Choose another name.")
    if RESERVED_PATTERN.fullmatch(name) or name.casefold() in get_taken_names():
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
    lock_row(team)
    _require_member(team, by)
    _require_unlocked(team)
    hooks.before_team_grows.call(team, by)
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
    lock_row(invitation.team)
    _require_unlocked(invitation.team)
    if not TeamInvitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise ConflictError("This invitation has just been withdrawn.")
    _join(invitation.team, by)
    announce_change(invitation.team)


def delete_invitation(invitation: TeamInvitation, *, by: User) -> None:
    """The invited user declines, or a member withdraws the invitation."""
    if invitation.user_id != by.pk:
        _require_member(invitation.team, by)
    TeamInvitation.objects.filter(pk=invitation.pk).delete()


@transaction.atomic
def leave(team: Team, *, by: User) -> None:
    hooks.before_author_action.call()
    lock_row(team)
    _require_member(team, by)
    if team.memberships.filter(user=by, is_locked=True).exists():
        raise ConflictError(f"{team} is locked. Ask your class's organisers to move you, or to unlock it.")
    remove_member(team, by)


def remove_member(team: Team, user: User) -> None:
    """It ignores a lock. The bots stay with the team. Call `hooks.before_author_action` first."""
    lock_row(team)
    announce_change(team)
    team.memberships.filter(user=user).delete()
    end_if_empty(team)


def end_if_empty(team: Team) -> None:
    """An empty team's bots stop playing, and one without bots is deleted."""
    if not team.memberships.exists():
        team.invitations.all().delete()
        with suppress(ProtectedError):  # Its bots still refer to it, or someone who is assigned to it.
            Team.objects.filter(pk=team.pk).delete()


def announce_change(*teams: Team) -> None:
    """Call it after people have joined these teams, and before they leave them."""
    people = list(Membership.objects.filter(team__in=teams).values_list("user", flat=True))
    # Receivers lock ladders, which an upload does before it locks the team.
    transaction.on_commit(lambda: hooks.on_team_changed.call(people), robust=True)


def lock_row(team: Team) -> None:
    """Block uploads for the team, and other changes to its members, until the transaction ends."""
    Team.objects.select_for_update(no_key=True).filter(pk=team.pk).first()


def _require_unlocked(team: Team) -> None:
    if team.is_locked:
        raise ConflictError(f"{team} is locked, so only its class's organisers can add someone.")


def _require_member(team: Team, user: User) -> None:
    if not is_member(team, user):
        raise ForbiddenError(f"Only a member of {team} may do this.")


def _join(team: Team, user: User) -> None:
    hooks.before_team_grows.call(team, user)
    if user.memberships.count() >= MAX_TEAMS_PER_USER:
        raise QuotaError(f"You are in {MAX_TEAMS_PER_USER} teams, which is the limit. Leave one first.")
    Membership.objects.create(team=team, user=user)
