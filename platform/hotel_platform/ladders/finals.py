"""The final run: every frozen version plays as often, against opponents drawn by lot, on fresh deals."""

from collections import Counter
from collections.abc import Mapping
from random import Random

from django.db import transaction
from django.db.models import Count
from django.utils import timezone

from hotel_platform.jobs.models import UNFINISHED, JobState
from hotel_platform.ladders.access import lock_ladder
from hotel_platform.ladders.matchmaking import free_places, playable_entries, schedule_matches
from hotel_platform.ladders.models import Season, SeasonPhase
from hotel_platform.ladders.results import counted_matches
from hotel_platform.ladders.standings import fit_contest, store_standings
from hotel_platform.matches.models import Contest, Entrant


def run_final(season: Season, rng: Random) -> None:
    """Queue what is still owed. A match that is void, called off or abandoned is owed again."""
    room = free_places(season)
    if room <= 0:
        return
    entries = playable_entries(season, rng)
    people = {entry.version_id: entry.version.bot.people for entry in entries}
    booked, tables = _matches_each(season, JobState.DONE, *UNFINISHED), list[list[int]]()
    while len(tables) < room and (table := _next_table(season, people, booked, rng)):
        tables.append(table)
        booked.update(table)
    schedule_matches(season, tables, entries)


def progress(season: Season) -> tuple[int, int]:
    """The places at the final's tables that have been played, and all that there are."""
    played, each = _matches_each(season, JobState.DONE), season.final_matches or 0
    versions = list(season.entries.values_list("version", flat=True))
    return sum(min(played[version], each) for version in versions), each * len(versions)


def close_if_played(season: Season) -> None:
    """Store the standings of the final run alone, for good."""
    contest = Contest.objects.get(final_of=season)
    if contest.matches.unfinished().exists():
        return
    played, owed = progress(season)
    if played < owed:
        return
    fit = fit_contest(season, contest.pk)
    with transaction.atomic():
        now = lock_ladder(season.ladder_id)
        is_unchanged = Contest.objects.filter(pk=contest.pk, revision=contest.revision).exists()
        if now != season or now.is_closed or not is_unchanged or contest.matches.unfinished().exists():
            return
        Season.objects.filter(pk=season.pk).update(
            phase=SeasonPhase.CLOSED, closed_at=timezone.now(), is_paused=False, scale_margin=fit.scale_margin
        )
        # Versions that left before the final keep their last figures, without a rank.
        season.standings.update(rank=None, tied_with_next=False)
        store_standings(season.standings.filter(version__in=[row.version_id for row in fit.standings]), fit)


def _matches_each(season: Season, *states: str) -> Counter[int]:
    matches = counted_matches(season, season.playing_contest.pk).filter(job__state__in=states)
    rows = Entrant.objects.filter(match__in=matches).order_by().values_list("version").annotate(Count("pk"))
    return Counter(dict(rows))


def _next_table(
    season: Season, people: Mapping[int, frozenset[int]], booked: Counter[int], rng: Random
) -> list[int] | None:
    """Those who have played least and may meet, if one of them is still owed a match."""
    order = sorted(people, key=lambda version: (booked[version], rng.random()))
    if not order or booked[order[0]] >= (season.final_matches or 0):
        return None
    table, seated = list[int](), set[int]()
    for version in order:
        if seated.isdisjoint(people[version]):
            table.append(version)
            seated |= people[version]
            if len(table) == season.ladder.seats:
                return table
    return None
