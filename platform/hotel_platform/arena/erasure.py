"""Removing the sources and logs of deleted accounts."""

from functools import partial

from django.db import transaction
from django.db.models import Q, QuerySet

from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Bot, BuildRecord, StoredPackage, Version
from hotel_platform.matches.models import Entrant, Match, SeatRecord
from hotel_platform.tournaments.models import BEFORE_START, UNDER_WAY, Entry
from hotel_scoring.seatings import seating


def orphaned_bots(user: User | None = None) -> QuerySet[Bot]:
    """Made by this user, or any deleted one. A team's are spared while it has members or a tournament."""
    made = Bot.objects.filter(owner=user) if user else Bot.objects.filter(owner__is_active=False)
    playing_on = Entry.objects.filter(tournament__state__in=[*BEFORE_START, *UNDER_WAY]).values("bot")
    return made.filter(Q(team=None) | (Q(team__memberships=None) & ~Q(pk__in=playing_on)))


@transaction.atomic
def erase(versions: QuerySet[Version]) -> None:
    """One that has a match to finish is passed over: calling the match off would hold up its round."""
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


def erase_leftovers() -> None:
    left = Version.objects.filter(bot__in=orphaned_bots(), package__isnull=False)
    if left.exists():
        erase(left)


def _erase_logs(versions: list[int]) -> None:
    BuildRecord.objects.filter(version__in=versions).delete()
    entrants = Entrant.objects.filter(version__in=versions)
    for seats, position in set(entrants.values_list("match__seats", "position")):
        matches = entrants.filter(match__seats=seats, position=position).values("match")
        for sitting in range(seats):
            seat = seating(seats, sitting).index(position)
            SeatRecord.objects.filter(game__match__in=matches, game__sitting=sitting, seat=seat).delete()
