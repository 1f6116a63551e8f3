from django.utils import timezone

from hotel_platform.accounts.models import User
from hotel_platform.arena.erasure import erase
from hotel_platform.bots.models import Bot, Version
from hotel_platform.jobs.models import Job
from hotel_platform.jobs.services import cancel


def retire_bots(user: User) -> None:
    """The last app's, so that ladders and tournaments have let go of the bots."""
    bots = Bot.objects.filter(owner=user, team=None)
    versions = Version.objects.filter(bot__in=bots)
    cancel(Job.objects.filter(pk__in=versions.values("job")))
    bots.update(current=None, on_ladder=False, summary="")
    versions.update(benched_at=timezone.now(), bench_reason="Its owner's account was deleted.")
    erase(versions)


DEPARTURES = [retire_bots]
