"""A ladder's bosses."""

from datetime import timedelta
from typing import Final

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Bot, Version, VersionQuerySet
from hotel_platform.ladders.models import Entry, Ladder, Place, Season, Standing

DEFAULT_BOSSES: Final = ("random", "builder", "search", "master")
_MAX_WAIT_FOR_NEWCOMER: Final = timedelta(minutes=5)
"""A newcomer who gets no match, perhaps because no worker can run the bot, must not stop all duels."""


def get_bosses(ladder: Ladder, season: Season | None = None) -> list[Version]:
    """Return the bosses, weakest first: those of this season, or else the ladder's present ones.

    A boss that can no longer play is left out, except from a closed season.
    """
    lists = ladder.boss_lists.filter(first_season__lte=season.number) if season else ladder.boss_lists.all()
    chosen = lists.order_by("first_season").last()
    keys: list[str | int] = [*DEFAULT_BOSSES]
    if chosen:
        rows = chosen.bosses.order_by("position").values_list("version__bot__house", "version")
        keys = [house or version_id for house, version_id in rows]
    versions = Version.objects.for_display().filter(
        Q(pk__in=[key for key in keys if isinstance(key, int)])
        | Q(current_of__house__in=[key for key in keys if isinstance(key, str)])
    )
    if not (season and season.is_closed):
        versions = versions.filter(benched_at=None).exclude(bot__team=None, bot__owner__is_active=False)
    by_key = {get_boss_key(version): version for version in versions}
    return [by_key[key] for key in keys if key in by_key]


def get_boss_key(boss: Version) -> str | int:
    """A house bot is the same boss in all its revisions. Any other boss is one version."""
    return boss.bot.house or boss.pk


def get_boss_name(boss: Version) -> str:
    """How a form or a request names it."""
    return boss.bot.name if boss.bot.house else str(boss.pk)


def get_possible_bosses(ladder: Ladder, user: User) -> VersionQuerySet:
    """Return the house bots, the user's own versions, and the bosses that a fellow organiser has listed."""
    is_house = Q(current_of__isnull=False) & ~Q(bot__house="")
    is_listed = Q(pk__in=[boss.pk for boss in get_bosses(ladder)])
    versions = Version.objects.filter(is_house | is_listed | Q(pk__in=Version.objects.owned_by(user)))
    return versions.filter(is_ready=True, benched_at=None).for_display().order_by("bot", "-number")


def get_exposed_places(ladder: Ladder, user: User) -> QuerySet[Place]:
    """Return the places that the user's own bosses of this ladder hold on other ladders."""
    bots = Bot.objects.owned_by(user).filter(pk__in=[boss.bot_id for boss in get_bosses(ladder)])
    return Place.objects.claimed().filter(bot__in=bots).exclude(ladder=ladder).select_related("bot", "ladder")


def is_first_rank_awaited() -> bool:
    """Whether a bot has lately entered a playing ladder, and none of its versions has a result there yet."""
    results = Standing.objects.filter(season=OuterRef("season"), version__bot=OuterRef("version__bot"))
    return Entry.objects.filter(
        ~Exists(results),
        season__in=Season.objects.running().filter(is_paused=False),
        version__bot__house="",
        waiting_since__gt=timezone.now() - _MAX_WAIT_FOR_NEWCOMER,
    ).exists()
