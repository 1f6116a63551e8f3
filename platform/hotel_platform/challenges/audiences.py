"""A comparison's many matches are for its author, and stay out of the public lists and figures."""

from django.db.models import Q

from hotel_platform.accounts.models import User
from hotel_platform.challenges.models import Comparison


def own_comparisons(user: User) -> Q:
    return Q(contest__in=Comparison.objects.of(user).values("contest"))


AUDIENCES = [own_comparisons]
