from django.db.models import Q

from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Bot, Version, VersionQuerySet
from hotel_platform.ladders.models import Entry


def get_own_versions(user: User) -> VersionQuerySet:
    return Version.objects.owned_by(user).filter(is_ready=True, benched_at=None).for_display()


def get_possible_opponents(user: User) -> VersionQuerySet:
    """Return house bots, the user's own versions, and other authors' that are active on a ladder."""
    active = Entry.objects.filter(season__closed_at=None).values("version")
    house = Q(current_of__isnull=False) & ~Q(bot__house="")
    available = Q(pk__in=active) | house | Q(bot__in=Bot.objects.owned_by(user))
    return Version.objects.filter(available, is_ready=True, benched_at=None).for_display()
