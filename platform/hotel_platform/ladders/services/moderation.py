"""Voiding matches, disqualifying versions, and benching versions that keep faulting."""

from typing import Final

from django.db import transaction
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone

from hotel_platform import hooks
from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Bot, Version
from hotel_platform.core import audit
from hotel_platform.core.errors import ConflictError, RefusedError
from hotel_platform.hooks import Notice, NoticeKind
from hotel_platform.ladders.models import Bench, Ladder, Ruling, Season
from hotel_platform.ladders.services.places import mark_season_changed, update_entries
from hotel_platform.ladders.services.revisions import revise_standings
from hotel_platform.ladders.services.seasons import lock_for_organiser
from hotel_platform.matches.models import Entrant, Match

MAX_REASON_LENGTH: Final = 500
FAULTY_MATCHES_TO_BENCH: Final = 3


@transaction.atomic
def create_ruling(
    ladder: Ladder,
    *,
    reason: str,
    match: int | None = None,
    version: int | None = None,
    season: int | None = None,
    by: User,
) -> Ruling:
    """Void the match or disqualify the version with this id, in this season or else the latest."""
    latest = lock_for_organiser(ladder, by)
    target = latest if season is None else ladder.seasons.filter(number=season).first()
    if target is None:
        raise RefusedError(f"{ladder} has no season {season}.")
    reason = " ".join(reason.split())
    if not 1 <= len(reason) <= MAX_REASON_LENGTH:
        raise RefusedError(f"Give a reason of up to {MAX_REASON_LENGTH} characters. Everyone can read it.")
    if (match is None) == (version is None):
        raise RefusedError("Name either a match to void or a version to disqualify.")
    rulings = Ruling.objects.affecting(target)
    if existing := rulings.filter(match=match, version=version).first():
        raise ConflictError(f"{existing} already.")
    if match is not None:
        _validate_match(target, match)
    elif version is not None:
        _validate_version(target, version)
    ruling = Ruling.objects.create(season=target, match_id=match, version_id=version, reason=reason, by=by)
    _apply(ruling, "ruling.create", f"{ruling}: {reason}", by)
    return ruling


@transaction.atomic
def lift_ruling(ruling: Ruling, *, by: User) -> None:
    """Undo a ruling. It stays in the public list, marked as lifted."""
    lock_for_organiser(ruling.season.ladder, by)
    ruling.refresh_from_db()
    ruling.season.refresh_from_db()
    if ruling.match_id and ruling.season.is_closed:
        raise ConflictError(f"Season {ruling.season.number} is closed, so its ratings cannot change.")
    if ruling.lifted_at is None:
        ruling.lifted_at = timezone.now()
        ruling.save(update_fields=["lifted_at"])
        _apply(ruling, "ruling.lift", f'The ruling "{ruling}" is lifted.', by)


def _validate_match(season: Season, match_id: int) -> None:
    if season.is_closed:
        raise ConflictError(
            f"Season {season.number} is closed, so its ratings cannot change. "
            "You can still disqualify a version."
        )
    if not Match.objects.done().filter(pk=match_id, contest__in=season.contest_ids).exists():
        raise RefusedError(f"Match {match_id} is not a finished match of the current season ({season}).")


def _validate_version(season: Season, version_id: int) -> None:
    if season.is_closed:
        if not season.sealed_entries.filter(version=version_id).exists():
            raise RefusedError(f"Version {version_id} was not entered at the deadline of {season}.")
    elif not Version.objects.filter(
        Q(bot__places__ladder=season.ladder_id) | Q(bot__sealed_entries__season=season), pk=version_id
    ).exists():
        raise RefusedError(f"Version {version_id} does not belong to an author's bot on {season.ladder}.")


def _apply(ruling: Ruling, action: str, summary: str, by: User) -> None:
    season = ruling.season
    audit.record(by, action, f"Season {season.number}: {summary}", event=season.ladder)
    _notify_authors(ruling, f"{season}: {summary}")
    if Ruling.objects.after_close().filter(pk=ruling.pk).exists():
        # The id tells two bots of one name apart, and names nobody whose account may be deleted.
        revise_standings(season, f"{summary} (version {ruling.version_id})", by=by)
    # A disqualification lasts into later seasons.
    if not (latest := season.ladder.latest_season()).is_closed:
        update_entries(latest)
        mark_season_changed(latest)


def _notify_authors(ruling: Ruling, text: str) -> None:
    versions = [ruling.version_id]
    if ruling.match:
        versions = list(ruling.match.entrants.values_list("version", flat=True))
    people = {
        person for bot in Bot.objects.filter(versions__in=versions).with_people() for person in bot.people
    }
    path = reverse("ladder-rulings", args=[ruling.season.ladder.slug])
    hooks.notify.call(people, Notice(NoticeKind.RULING, text, path))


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
    season = lock_for_organiser(ladder, by)
    if not ladder.benches.filter(version=version_id, released_at=None).update(released_at=timezone.now()):
        raise RefusedError(f"Version {version_id} is not benched on {ladder}.")
    audit.record(by, "bench.release", f"Released {Version.objects.get(pk=version_id)}.", event=ladder)
    update_entries(season)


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
        version = recent[0].version
        text = f"{version} is benched on {season.ladder}. {reason}"
        key = f"{season.ladder_id}:{version_id}:{timezone.localdate()}"
        hooks.notify.call(
            version.bot.people, Notice(NoticeKind.BENCHED, text, version.get_absolute_url(), key)
        )
