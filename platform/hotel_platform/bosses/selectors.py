"""A ladder's bosses."""

from typing import Final

from django.db.models import Q

from hotel_platform.bots.models import Version
from hotel_platform.ladders.models import Ladder, Season

DEFAULT_BOSSES: Final = ("random", "builder", "search", "master")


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
