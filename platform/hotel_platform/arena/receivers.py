from hotel_platform.accounts.models import User
from hotel_platform.arena.services.erasure import erase_versions, get_orphaned_bots
from hotel_platform.bots.models import Bot, Version
from hotel_platform.hooks import BuildOutcome


def erase_bots(user: User) -> None:
    """This receiver runs last, after teams, ladders and tournaments have withdrawn the bots."""
    bots = Bot.objects.filter(pk__in=list(get_orphaned_bots(user).values_list("pk", flat=True)))
    bots.update(current=None, on_ladder=False, summary="")
    erase_versions(Version.objects.filter(bot__in=bots))


def retire_built_version(version: Version, outcome: BuildOutcome) -> None:
    """A retained upload of a deleted account is built for its sealed entry, and must play nowhere else."""
    get_orphaned_bots().filter(pk=version.bot_id).update(current=None)
