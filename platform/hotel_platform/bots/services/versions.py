"""Which version of a bot plays."""

from django.db import transaction
from django.db.models import Model, Q
from django.utils import timezone

from hotel_bot.house import HOUSE_BOTS
from hotel_platform import hooks
from hotel_platform.accounts.models import User
from hotel_platform.bots.deadlines import choose_versions
from hotel_platform.bots.models import Bot, Version
from hotel_platform.bots.permissions import is_owner, may_manage
from hotel_platform.core import audit
from hotel_platform.core.errors import ForbiddenError
from hotel_platform.hooks import Notice, NoticeKind
from hotel_platform.jobs.models import UNFINISHED, Category, Job


@transaction.atomic
def update_current_version(bot_id: int) -> None:
    """Choose the ready version that was uploaded last, in whatever order the builds finish."""
    bot = Bot.objects.select_for_update(no_key=True).get(pk=bot_id)
    bot.current = bot.versions.filter(is_ready=True).order_by("submitted_at", "number").last()
    bot.save(update_fields=["current"])


@transaction.atomic
def prioritise_newest_build(bot_id: int) -> None:
    """Give a small share of the slots to the builds of uploads that a newer one has superseded.

    They are still built, because a deadline may need them. If the newest fails, the one before it moves up.
    A late upload does not supersede the one that a deadline waits for, or it would delay everyone's contest.
    """
    bot = Bot.objects.select_for_update(no_key=True).get(pk=bot_id)
    usable = bot.versions.filter(Q(is_ready=True) | Q(job__state__in=UNFINISHED))
    jobs = list(usable.order_by("-submitted_at", "-number").values_list("job", flat=True))
    awaited = [
        version.job_id
        for deadlines in hooks.pending_deadlines.call(bot_id)
        for deadline in deadlines
        for version in choose_versions({bot_id: None}, deadline)[bot_id].building[:1]
    ]
    needed = [job for job in (*jobs[:1], *awaited) if job is not None]
    Job.objects.queued().filter(pk__in=needed).update(category=Category.BUILD)
    Job.objects.queued().filter(pk__in=set(jobs).difference(needed)).update(
        category=Category.SUPERSEDED_BUILD
    )


@transaction.atomic
def sync_house_bots() -> None:
    """Bring the house bots up to this release. A new revision is a new version."""
    for house in HOUSE_BOTS.values():
        fields = {"name": f"house:{house.name}", "summary": house.summary, "on_ladder": house.on_ladder}
        bot, _ = Bot.objects.update_or_create(house=house.name, defaults=fields)
        bot.current, _ = bot.versions.get_or_create(number=house.revision, defaults={"is_ready": True})
        bot.save(update_fields=["current"])
    Bot.objects.exclude(house__in=["", *HOUSE_BOTS]).update(current=None)


def bench(version_id: int, reason: str) -> None:
    """Keep a version out of new matches until an organiser releases it. The reason is public."""
    playing = Version.objects.filter(pk=version_id, benched_at=None)
    if playing.update(benched_at=timezone.now(), bench_reason=reason):
        version = Version.objects.get(pk=version_id)
        text, key = f"{version} is benched. {reason}", f"{version_id}:{timezone.localdate()}"
        hooks.notify.call(
            version.bot.people, Notice(NoticeKind.BENCHED, text, version.get_absolute_url(), key)
        )


@transaction.atomic
def release(version: Version, *, by: User) -> None:
    if not may_manage(version, by):
        raise ForbiddenError("Only an organiser can release a benched version.")
    benched = Version.objects.filter(pk=version.pk, benched_at__isnull=False)
    if benched.update(benched_at=None, bench_reason="", released_at=timezone.now()):
        record_version_act(by, "version.release", f"Released {version} from the bench.", version)
    version.refresh_from_db()


def record_download(version: Version, *, by: User) -> None:
    """Record that an organiser has downloaded this source, unless it is their own."""
    if not is_owner(by, version.bot):
        summary = f"Downloaded the source of {version} (version {version.pk})."
        record_version_act(by, "source.download", summary, version)


@transaction.atomic
def record_version_act(by: User, action: str, summary: str, version: Version) -> None:
    """Record an organiser's act on a version, in the trail of each event through which they manage it."""
    bot = version.bot
    if bot.team:
        summary += f" It belongs to the team {bot.team}."
    events: list[Model | None] = [
        event for found in hooks.managing_events.call(by, version) for event in found
    ]
    for event in events or [None]:
        audit.record(by, action, summary, event=event, user=None if bot.team else bot.owner)
