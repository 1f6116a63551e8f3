"""Giving one person or team a later deadline."""

from datetime import datetime

from django.db import transaction
from django.utils import timezone

from hotel_platform.accounts.models import User
from hotel_platform.core import audit
from hotel_platform.core.errors import ConflictError, RefusedError
from hotel_platform.ladders.models import Extension, Season, SeasonPhase
from hotel_platform.ladders.services.seasons import apply_schedule, lock_for_organiser
from hotel_platform.teams.models import Team


@transaction.atomic
def grant_extension(
    season: Season, deadline: datetime, *, user: str = "", team: str = "", by: User
) -> Extension:
    """`user` or `team` names its holder. A time in the past admits what they had uploaded by then."""
    lock_for_organiser(season.ladder, by)
    season.refresh_from_db()
    if season.deadline is None:
        raise ConflictError(f"Season {season.number} has no deadline to extend. Set one first.")
    if deadline <= season.deadline:
        raise RefusedError(f"An extension must end after the deadline, {audit.format_time(season.deadline)}.")
    if bool(user) == bool(team):
        raise RefusedError("Name either one user or one team.")
    holder = _find_user(season, user) if user else _find_team(team)
    extensions = season.extensions.filter(**{"user" if user else "team": holder})
    if repeated := extensions.filter(deadline=deadline).first():
        return repeated
    extension = extensions.filter(has_ended=False).first() or _create(season, holder, deadline)
    extension.deadline = deadline
    extension.save(update_fields=["deadline"])
    _record(extension, "extension.grant", f"Granted an extension until {audit.format_time(deadline)}", by)
    apply_schedule(season.ladder_id)
    extension.refresh_from_db()
    return extension


@transaction.atomic
def revoke_extension(extension: Extension, *, by: User) -> None:
    lock_for_organiser(extension.season.ladder, by)
    if not Extension.objects.filter(pk=extension.pk, has_ended=False).delete()[0]:
        raise ConflictError("This extension has ended, and its entry is sealed.")
    _record(extension, "extension.revoke", "Revoked an extension", by)


def _create(season: Season, holder: User | Team, deadline: datetime) -> Extension:
    is_late = season.is_closed or bool(season.final_contest and season.final_contest.matches.exists())
    extension = Extension(season=season, deadline=deadline, is_late=is_late)
    if isinstance(holder, User):
        extension.user, people = holder, [holder.pk]
    else:
        extension.team, people = holder, _get_members(season, holder)
    extension.save()
    extension.people.set(people)
    return extension


def _get_members(season: Season, team: Team) -> list[int]:
    """Return who was in the team at the deadline, or who is in it now if that is still to come."""
    if season.is_sealed and not season.is_reconstructed:
        members: list[int] = season.sealed_teams.get(str(team.pk), [])
    else:
        members = list(team.memberships.filter(joined_at__lte=season.deadline).values_list("user", flat=True))
    if not members:
        raise ConflictError(f"The team {team} had no members at the deadline. Give each person an extension.")
    return members


def end_own_extensions(user: User) -> None:
    """Seal what the user has uploaded so far, before their account is deleted."""
    running = Extension.objects.filter(user=user, has_ended=False)
    running.filter(season__phase=SeasonPhase.OPEN).delete()
    ladders = sorted(set(running.values_list("season__ladder", flat=True)))
    running.update(deadline=timezone.now())
    for ladder_id in ladders:
        apply_schedule(ladder_id)


def _find_user(season: Season, name: str) -> User:
    user = User.objects.named(name)
    if user is None:
        raise RefusedError(f"Nobody is called {name[:40]}.")
    if season.is_sealed:
        teams = Team.objects.filter(
            bots__sealed_entries__in=season.sealed_entries.counting().filter(people=user)
        )
    else:
        teams = user.teams.filter(bots__places__in=season.ladder.places.filter(is_active=True))
    if teams.count() >= season.ladder.bots_per_owner:
        raise ConflictError(f"{user} is entered with the team {teams[0]}. Give the extension to the team.")
    return user


def _find_team(name: str) -> Team:
    if team := Team.objects.filter(name__iexact=name).first():
        return team
    raise RefusedError(f"No team is called {name[:40]}.")


def _record(extension: Extension, action: str, what: str, by: User) -> None:
    season, holder = extension.season, f" for team {extension.team}" if extension.team else ""
    summary = f"{what}{holder}, in season {season.number}."
    audit.record(by, action, summary, event=season.ladder, user=extension.user)
