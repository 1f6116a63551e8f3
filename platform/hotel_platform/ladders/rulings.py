"""Voiding a match and disqualifying a version. The reasons are public, and the standings follow."""

from typing import Final

from django.db import transaction
from django.utils import timezone

from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Version
from hotel_platform.core.errors import ConflictError, RefusedError
from hotel_platform.ladders.access import lock_ladder, require_organiser
from hotel_platform.ladders.models import Ladder, Ruling, Season
from hotel_platform.ladders.services import mark_season_changed, update_entries
from hotel_platform.matches.models import Match

MAX_REASON_LENGTH: Final = 500


@transaction.atomic
def make_ruling(
    ladder: Ladder, *, reason: str, match: int | None = None, version: int | None = None, by: User
) -> Ruling:
    """Void the match, or disqualify the version, with this id."""
    season = _running_season(ladder, by)
    reason = " ".join(reason.split())
    if not 1 <= len(reason) <= MAX_REASON_LENGTH:
        raise RefusedError(f"Give a reason of up to {MAX_REASON_LENGTH} characters. Everyone can read it.")
    if match is not None and version is None:
        _check_match(season, match)
    elif version is not None and match is None:
        _check_version(season, version)
    else:
        raise RefusedError("Name either a match to void or a version to disqualify.")
    if standing := Ruling.objects.in_force(season).filter(match=match, version=version).first():
        raise ConflictError(f"{standing} already.")
    ruling = Ruling.objects.create(season=season, match_id=match, version_id=version, reason=reason, by=by)
    _follow(season)
    return ruling


@transaction.atomic
def lift_ruling(ruling: Ruling, *, by: User) -> None:
    """Take it back. It stays on the list, marked as lifted."""
    season = _running_season(ruling.season.ladder, by)
    if ruling.match_id and ruling.season != season:
        raise ConflictError(f"Season {ruling.season.number} is closed, and its standings never change.")
    Ruling.objects.filter(pk=ruling.pk, lifted_at=None).update(lifted_at=timezone.now())
    ruling.refresh_from_db()
    _follow(season)


def _running_season(ladder: Ladder, by: User) -> Season:
    require_organiser(ladder, by)
    season = lock_ladder(ladder.pk)
    if season.is_closed:
        raise ConflictError(f"Season {season.number} is closed, and its standings never change.")
    return season


def _check_match(season: Season, match_id: int) -> None:
    if not Match.objects.done().filter(pk=match_id, contest__in=season.contest_ids).exists():
        raise RefusedError(f"Match {match_id} is not a finished match of {season}, the one that is running.")


def _check_version(season: Season, version_id: int) -> None:
    if not Version.objects.filter(pk=version_id, bot__places__ladder=season.ladder_id).exists():
        raise RefusedError(f"Version {version_id} is not of an author's bot on {season.ladder}.")


def _follow(season: Season) -> None:
    update_entries(season)
    mark_season_changed(season)
