"""Who sees the matches of private tournaments, and those that are held back."""

from django.db.models import Q

from hotel_platform.accounts.models import User
from hotel_platform.tournaments.models import Tournament


def in_own_tournaments(user: User) -> Q:
    joined = Tournament.objects.filter(is_private=True).joined_by(user)
    run = Tournament.objects.run_by(user)
    return Q(contest__in=joined.values("contest"), is_held=False) | Q(contest__in=run.values("contest"))


AUDIENCES = [in_own_tournaments]
