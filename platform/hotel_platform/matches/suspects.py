"""Finding the bot behind abandoned matches. No bot should fail an attempt; this is the backstop."""

from collections.abc import Iterable
from typing import Final

from hotel_platform.bots.models import Version
from hotel_platform.bots.services import bench
from hotel_platform.jobs.models import JobState
from hotel_platform.matches.models import Match

ABANDONED_TABLES: Final = 3


def bench_suspects(versions: Iterable[Version]) -> None:
    """Bench whoever of an abandoned match has been at most such tables, if that is three or more."""
    tables = {version.pk: _abandoned_tables(version) for version in versions if not version.bot.house}
    for version_id, count in tables.items():
        if count >= max(ABANDONED_TABLES, *tables.values()):
            bench(
                version_id,
                f"Workers could not finish {count} of its matches, each against different opponents. "
                "It waits for an organiser's review.",
            )


def _abandoned_tables(version: Version) -> int:
    """Its abandoned matches, counting the same opponents once, and none that a benched version explains."""
    # Benching is public, and would tell who plays in a round that is held back.
    matches = Match.objects.filter(job__state=JobState.ABANDONED, is_held=False).of_version(version.pk)
    if version.released_at:
        matches = matches.filter(job__finished_at__gt=version.released_at)
    tables = [
        [entrant.version for entrant in match.entrants.all()]
        for match in matches.prefetch_related("entrants__version")
    ]
    return len({frozenset(table) for table in tables if not any(each.benched_at for each in table)})
