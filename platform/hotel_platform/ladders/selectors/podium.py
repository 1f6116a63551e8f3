"""The progress of a season's podium run, and how sure its podium is."""

from dataclasses import dataclass
from typing import Final

from hotel_platform.bots.models import Version
from hotel_platform.jobs.models import JobState
from hotel_platform.ladders.models import PodiumTable, Revision, Season

_SHOWN_CONTENDERS: Final = 10


@dataclass(frozen=True)
class PodiumSummary:
    """The podium as of the last finished round, or of the close."""

    certainty: float
    places: int
    contenders: list[tuple[Version, list[float]]]
    """The first few, each with its chance of deserving each place."""
    more_contenders: int


def get_waiting_tables(season: Season) -> list[PodiumTable]:
    """Return the round's tables that have no match yet. One with a version that has left is dropped."""
    tables = list(season.podium_tables.filter(match=None).order_by("pk"))
    entered = set(season.entries.values_list("version", flat=True)) if tables else set()
    return [table for table in tables if entered.issuperset(table.versions)]


def count_podium_matches(season: Season) -> int:
    return season.podium_tables.filter(match__job__state=JobState.DONE).count()


def get_podium_summary(season: Season, revision: Revision | None) -> PodiumSummary | None:
    """Return None if no podium is stored, or if this revision or a contender's exit has changed it."""
    podium = season.podium
    if not (podium and (top := podium["versions"])):
        return None
    if revision and [row["version_id"] for row in revision.rows if row["rank"]][: len(top)] != top:
        return None
    contending = [each["version"] for each in podium["contenders"]]
    if not season.is_closed and season.entries.filter(version__in=contending).count() < len(contending):
        return None
    shown = podium["contenders"][:_SHOWN_CONTENDERS]
    versions = Version.objects.for_display().in_bulk([each["version"] for each in shown])
    contenders = [(versions[each["version"]], each["chances"]) for each in shown]
    return PodiumSummary(podium["certainty"], len(top), contenders, len(podium["contenders"]) - len(shown))
