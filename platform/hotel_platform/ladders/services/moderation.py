"""Voiding matches, disqualifying versions, and benching versions that keep faulting."""

from typing import Final

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Version
from hotel_platform.core.errors import ConflictError, RefusedError
from hotel_platform.ladders.models import Bench, Ladder, Ruling, Season
from hotel_platform.ladders.permissions import require_organiser
from hotel_platform.ladders.selectors.ladders import lock_ladder
from hotel_platform.ladders.services.places import mark_season_changed, update_entries
from hotel_platform.matches.models import Entrant, Match

MAX_REASON_LENGTH: Final = 500
FAULTY_MATCHES_TO_BENCH: Final = 3


@transaction.atomic
def create_ruling(
    ladder: Ladder, *, reason: str, match: int | None = None, version: int | None = None, by: User
) -> Ruling:
    """Void the match with this id, or disqualify the version with this id."""
    season = _lock_running_season(ladder, by)
    reason = " ".join(reason.split())
    if not 1 <= len(reason) <= MAX_REASON_LENGTH:
        raise RefusedError(f"Give a reason of up to {MAX_REASON_LENGTH} characters. Everyone can read it.")
    if match is not None and version is None:
        if not Match.objects.done().filter(pk=match, contest__in=season.contest_ids).exists():
            raise RefusedError(f"Match {match} is not a finished match of the current season ({season}).")
    elif version is not None and match is None:
        if not Version.objects.filter(pk=version, bot__places__ladder=ladder).exists():
            raise RefusedError(f"Version {version} does not belong to an author's bot on {ladder}.")
    else:
        raise RefusedError("Name either a match to void or a version to disqualify.")
    if existing := Ruling.objects.in_force(season).filter(match=match, version=version).first():
        raise ConflictError(f"{existing} already.")
    ruling = Ruling.objects.create(season=season, match_id=match, version_id=version, reason=reason, by=by)
    update_entries(season)
    mark_season_changed(season)
    return ruling


@transaction.atomic
def lift_ruling(ruling: Ruling, *, by: User) -> None:
    """Undo a ruling. It stays in the public list, marked as lifted."""
    season = _lock_running_season(ruling.season.ladder, by)
    if ruling.match_id and ruling.season != season:
        raise ConflictError(f"Season {ruling.season.number} is closed, so its standings cannot change.")
    Ruling.objects.filter(pk=ruling.pk, lifted_at=None).update(lifted_at=timezone.now())
    ruling.refresh_from_db()
    update_entries(season)
    mark_season_changed(season)


def bench_faulty_versions(match: Match) -> None:
    """Bench each entrant that has faulted in at least half the games of each of its last three matches.

    Nobody is benched during a final run, where a fault costs only its game.
    """
    faulty = match.entrants.filter(games__lte=2 * F("faults"), version__bot__house="")
    for entrant in faulty.order_by("version"):
        if season := Season.objects.running().filter(contest=match.contest_id).first():
            _bench_if_faulty(season, entrant.version_id)


@transaction.atomic
def release_version(ladder: Ladder, version_id: int, *, by: User) -> None:
    require_organiser(ladder, by)
    season = lock_ladder(ladder.pk)
    if not ladder.benches.filter(version=version_id, released_at=None).update(released_at=timezone.now()):
        raise RefusedError(f"Version {version_id} is not benched on {ladder}.")
    update_entries(season)


def _lock_running_season(ladder: Ladder, by: User) -> Season:
    require_organiser(ladder, by)
    season = lock_ladder(ladder.pk)
    if season.is_closed:
        raise ConflictError(f"Season {season.number} is closed, so its standings cannot change.")
    return season


def _bench_if_faulty(season: Season, version_id: int) -> None:
    played = Entrant.objects.filter(version=version_id, match__contest=season.contest_id, rank__isnull=False)
    if bench := Bench.objects.filter(ladder=season.ladder_id, version=version_id).first():
        if bench.released_at is None:
            return
        played = played.filter(match__created_at__gt=bench.released_at)
    recent = list(played.order_by("-match_id")[:FAULTY_MATCHES_TO_BENCH])
    if len(recent) == FAULTY_MATCHES_TO_BENCH and all(2 * each.faults >= each.games for each in recent):
        faults, games = sum(each.faults for each in recent), sum(each.games for each in recent)
        reason = (
            f"It faulted in {faults} of its last {games} games. "
            f"The replays of match {recent[0].match_id} show you its errors."
        )
        Bench.objects.update_or_create(
            ladder_id=season.ladder_id,
            version_id=version_id,
            defaults={"reason": reason, "released_at": None},
        )
