"""The versions over which a class's organisers have powers."""

from django.db.models import Q

from hotel_platform.accounts.models import User
from hotel_platform.classes.models import Member
from hotel_platform.teams.models import Membership


def owned_by_students(organiser: User) -> Q:
    students = Member.objects.joined().filter(classroom__organisers=organiser).values("user")
    teams = Membership.objects.filter(user__in=students).values("team")
    return Q(bot__owner__in=students, bot__team=None) | Q(bot__team__in=teams)


POWERS = [owned_by_students]
