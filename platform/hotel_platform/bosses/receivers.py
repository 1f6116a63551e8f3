from django.db.models import Q

from hotel_platform.accounts.models import User
from hotel_platform.bosses.models import Duel


def visible_matches_filter(user: User) -> Q:
    return Q(contest__in=Duel.objects.visible_to(user).values("comparison__contest"))
