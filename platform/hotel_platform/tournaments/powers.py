"""The versions over which a tournament's organiser has powers."""

from django.db.models import Q

from hotel_platform.accounts.models import User
from hotel_platform.tournaments.models import Entry


def frozen_in_tournaments(organiser: User) -> Q:
    # Not those that the organiser added: or adding a stranger's bot would be a way to read its source.
    entries = Entry.objects.filter(tournament__organiser=organiser, by_owner=True, version__isnull=False)
    return Q(pk__in=entries.values("version"))


POWERS = [frozen_in_tournaments]
