"""Removing the sources and logs of deleted accounts."""

from functools import partial

from django.db import transaction
from django.db.models import Q, QuerySet

from hotel_platform.bots.models import BuildRecord, StoredPackage, Version
from hotel_platform.matches.models import Entrant, Match, SeatRecord
from hotel_scoring.seatings import seating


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
    left = Version.objects.filter(bot__owner__is_active=False, bot__team=None, package__isnull=False)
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
