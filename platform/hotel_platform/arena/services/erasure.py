"""Removing the sources and logs of deleted accounts."""

from functools import partial

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Bot, BuildRecord, StoredPackage, Version
from hotel_platform.jobs.models import Job
from hotel_platform.jobs.services.lifecycle import cancel
from hotel_platform.matches.models import Entrant, Match, SeatRecord
from hotel_platform.tournaments.models import BEFORE_START, IN_PROGRESS, Entry
from hotel_scoring.seatings import seating

_BENCH_REASON = "Its owner's account was deleted."


def get_orphaned_bots(user: User | None = None) -> QuerySet[Bot]:
    """Return the bots of this user, or of all deleted users.

    A team's bot is left out while the team has members or the bot is in an unfinished tournament.
    """
    bots = Bot.objects.filter(owner=user) if user else Bot.objects.filter(owner__is_active=False)
    in_tournaments = Entry.objects.filter(tournament__state__in=[*BEFORE_START, *IN_PROGRESS]).values("bot")
    return bots.filter(Q(team=None) | (Q(team__memberships=None) & ~Q(pk__in=in_tournaments)))


@transaction.atomic
def erase_versions(versions: QuerySet[Version]) -> None:
    """Stop these versions from playing and erase them, except those that a sealed record retains.

    A version with an unfinished match is erased later, because cancelling the match would block its round.
    """
    versions = versions.exclude(pk__in=Version.objects.retained())
    cancel(Job.objects.filter(pk__in=versions.values("job")))
    versions.exclude(bench_reason=_BENCH_REASON).update(benched_at=timezone.now(), bench_reason=_BENCH_REASON)
    busy = Entrant.objects.filter(match__in=Match.objects.unfinished()).values("version")
    rows = list(versions.exclude(pk__in=busy).values_list("pk", "package", "program"))
    ids = [pk for pk, _, _ in rows]
    _erase_logs(ids)
    Version.objects.filter(pk__in=ids).update(package=None, program=None, failure="")
    # Someone else may have uploaded the very same file.
    for package in StoredPackage.objects.filter(pk__in={digest for row in rows for digest in row[1:]}):
        if not Version.objects.filter(Q(package=package) | Q(program=package)).exists():
            transaction.on_commit(partial(package.file.storage.delete, str(package.file)), robust=True)
            package.delete()


def erase_orphaned_versions() -> None:
    versions = Version.objects.filter(bot__in=get_orphaned_bots(), package__isnull=False)
    if versions.exclude(pk__in=Version.objects.retained()).exists():
        erase_versions(versions)


def _erase_logs(versions: list[int]) -> None:
    BuildRecord.objects.filter(version__in=versions).delete()
    entrants = Entrant.objects.filter(version__in=versions)
    for seats, position in set(entrants.values_list("match__seats", "position")):
        matches = entrants.filter(match__seats=seats, position=position).values("match")
        for sitting in range(seats):
            seat = seating(seats, sitting).index(position)
            SeatRecord.objects.filter(game__match__in=matches, game__sitting=sitting, seat=seat).delete()
