"""The versions over which a ladder's organisers have powers."""

from django.db.models import Q

from hotel_platform.accounts.models import User


def entered_in_ladders(organiser: User) -> Q:
    return Q(bot__on_ladder=True)


POWERS = [entered_in_ladders]
