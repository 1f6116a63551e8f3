"""Taking a version that keeps faulting off a ladder."""

from typing import Final

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from hotel_platform.accounts.models import User
from hotel_platform.core.errors import RefusedError
from hotel_platform.ladders.access import lock_ladder, require_organiser
from hotel_platform.ladders.models import Bench, Ladder, Season
from hotel_platform.ladders.services import update_entries
from hotel_platform.matches.models import Entrant, Match

BAD_MATCHES: Final = 3


def bench_faulty(match: Match) -> None:
    """Bench whoever has faulted in half the games, or more, of each of its last three matches.

    A final run benches nobody: there a fault only costs its game.
    """
    faulty = match.entrants.filter(games__lte=2 * F("faults"), version__bot__house="")
    for entrant in faulty.order_by("version"):
        if season := Season.objects.running().filter(contest=match.contest_id).first():
            _review(season, entrant.version_id)


@transaction.atomic
def release(ladder: Ladder, version_id: int, *, by: User) -> None:
    require_organiser(ladder, by)
    season = lock_ladder(ladder.pk)
    if not ladder.benches.filter(version=version_id, released_at=None).update(released_at=timezone.now()):
        raise RefusedError(f"Version {version_id} is not benched on {ladder}.")
    update_entries(season)


def _review(season: Season, version_id: int) -> None:
    played = Entrant.objects.filter(version=version_id, match__contest=season.contest_id, rank__isnull=False)
    if earlier := Bench.objects.filter(ladder=season.ladder_id, version=version_id).first():
        if earlier.released_at is None:
            return
        played = played.filter(match__created_at__gt=earlier.released_at)
    last = list(played.order_by("-match_id")[:BAD_MATCHES])
    if len(last) == BAD_MATCHES and all(2 * each.faults >= each.games for each in last):
        faults, games = sum(each.faults for each in last), sum(each.games for each in last)
        reason = (
            f"It faulted in {faults} of its last {games} games. "
            f"The replays of match {last[0].match_id} show you its errors."
        )
        Bench.objects.update_or_create(
            ladder_id=season.ladder_id,
            version_id=version_id,
            defaults={"reason": reason, "released_at": None},
        )
