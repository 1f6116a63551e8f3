"""Which version of a bot plays, and what its author is told."""

from django.db import transaction
from django.utils import timezone

from hotel_bot.house import HOUSE_BOTS
from hotel_platform import hooks
from hotel_platform.accounts.models import User, Visitor
from hotel_platform.bots.models import Bot, Version, VersionStatus
from hotel_platform.core.errors import ForbiddenError
from hotel_platform.jobs.workers import why_no_worker_for


@transaction.atomic
def choose_current(bot_id: int) -> None:
    """The ready version that was uploaded last plays, in whatever order the builds finish."""
    bot = Bot.objects.select_for_update(no_key=True).get(pk=bot_id)
    bot.current = bot.versions.filter(is_ready=True).order_by("submitted_at", "number").last()
    bot.save(update_fields=["current"])


@transaction.atomic
def enter_house_bots() -> None:
    """Bring the house bots up to this release. A new revision is a new version."""
    for house in HOUSE_BOTS.values():
        described = {"name": f"house:{house.name}", "summary": house.summary, "on_ladder": house.on_ladder}
        bot, _ = Bot.objects.update_or_create(house=house.name, defaults=described)
        bot.current, _ = bot.versions.get_or_create(number=house.revision, defaults={"is_ready": True})
        bot.save(update_fields=["current"])
    Bot.objects.exclude(house__in=["", *HOUSE_BOTS]).update(current=None)


def bench(version_id: int, reason: str) -> None:
    """Keep a version out of new matches until an organiser releases it. The reason is public."""
    playing = Version.objects.filter(pk=version_id, benched_at=None)
    playing.update(benched_at=timezone.now(), bench_reason=reason)


def release(version: Version, *, by: Visitor) -> None:
    if not may_manage(version, by):
        raise ForbiddenError("Only an organiser can release a benched version.")
    benched = Version.objects.filter(pk=version.pk, benched_at__isnull=False)
    benched.update(benched_at=None, bench_reason="", released_at=timezone.now())
    version.refresh_from_db()


def owns(user: Visitor, bot: Bot) -> bool:
    return Bot.objects.owned_by(user).filter(pk=bot.pk).exists()


def require_owner(bot: Bot, user: User) -> None:
    if not owns(user, bot):
        raise ForbiddenError(f"{bot} is not yours, nor your team's.")


def may_manage(version: Version, user: Visitor) -> bool:
    return Version.objects.managed_by(user).filter(pk=version.pk).exists()


def may_inspect(version: Version, user: Visitor) -> bool:
    return Version.objects.inspectable_by(user).filter(pk=version.pk).exists()


def message_for_author(version: Version) -> str:
    """Why the version failed, waits or does not play. Empty if all is well."""
    lines = [_state_in_words(version)]
    if version.status != VersionStatus.FAILED:
        lines += hooks.version_notices.call(version)
    return "\n".join(filter(None, lines))


def _state_in_words(version: Version) -> str:
    match version.status:
        case VersionStatus.FAILED:
            return version.failure or "The build was cancelled."
        case VersionStatus.QUEUED:
            return why_no_worker_for(version.language) or "Waiting for a worker to build it."
        case VersionStatus.READY if version.benched_at:
            return f"Benched. {version.bench_reason}"
        case VersionStatus.READY if version.is_current and version.language:
            return why_no_worker_for(version.language)
    return ""
