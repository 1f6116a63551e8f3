from django.utils import timezone

from hotel_platform.accounts.models import User
from hotel_platform.arena.services.erasure import erase_versions, get_orphaned_bots
from hotel_platform.bots.models import Bot, Version
from hotel_platform.jobs.models import Job
from hotel_platform.jobs.services.lifecycle import cancel


def erase_bots(user: User) -> None:
    """This receiver runs last, after teams, ladders and tournaments have withdrawn the bots."""
    bots = Bot.objects.filter(pk__in=list(get_orphaned_bots(user).values_list("pk", flat=True)))
    versions = Version.objects.filter(bot__in=bots)
    cancel(Job.objects.filter(pk__in=versions.values("job")))
    bots.update(current=None, on_ladder=False, summary="")
    versions.update(benched_at=timezone.now(), bench_reason="Its owner's account was deleted.")
    erase_versions(versions)
