"""Starting seasons, and keeping their entries up to date."""

from collections import defaultdict
from collections.abc import Mapping

from django.conf import settings
from django.db import transaction

from hotel_engine import load_ruleset
from hotel_platform.jobs.models import Job, JobQuerySet, JobState
from hotel_platform.jobs.services import cancel
from hotel_platform.ladders.access import lock_ladder
from hotel_platform.ladders.lineup import place_newcomers, wanted_versions
from hotel_platform.ladders.models import MAIN, Entry, Ladder, Season
from hotel_platform.matches.models import Contest, Entrant
from hotel_platform.matches.services import mark_changed, store_ruleset


@transaction.atomic
def ensure_main_ladder() -> Ladder:
    if existing := Ladder.objects.filter(slug=MAIN).first():
        return existing
    ladder = Ladder.objects.create(
        slug=MAIN,
        name="Main ladder",
        ruleset=store_ruleset(load_ruleset()),
        seats=4,
        deals=settings.HOTEL_DEALS,
        run_by_all_organisers=True,
        enters_authors=True,
    )
    start_season(ladder, 1)
    return ladder


def start_season(ladder: Ladder, number: int, *, paused: bool = False) -> Season:
    contest = Contest.objects.create(kind="ladder", slug=ladder.slug, title=ladder.name)
    return Season.objects.create(ladder=ladder, number=number, contest=contest, is_paused=paused)


def queued_jobs(season: Season) -> JobQuerySet:
    return Job.objects.queued().filter(match__contest__in=season.contest_ids)


def call_off(jobs: JobQuerySet) -> None:
    """Cancel those that no worker has claimed meanwhile."""
    if ids := list(jobs.values_list("pk", flat=True)):
        cancel(Job.objects.queued().filter(pk__in=ids))


def mark_season_changed(season: Season) -> None:
    for contest_id in season.contest_ids:
        mark_changed(contest_id)


def update_entries(season: Season) -> None:
    """Enter the versions that should play. Any other leaves, and its queued matches are called off."""
    place_newcomers(season.ladder)
    wanted = wanted_versions(season)
    if wanted.keys() == _entered(season) and not _unfit_jobs(season, wanted):
        return
    with transaction.atomic():
        season = lock_ladder(season.ladder_id)
        if season.is_closed:
            return
        wanted, entered = wanted_versions(season), _entered(season)
        call_off(Job.objects.filter(pk__in=_unfit_jobs(season, wanted)))
        season.entries.filter(version__in=entered - wanted.keys()).delete()
        Entry.objects.bulk_create(Entry(season=season, version_id=new) for new in wanted.keys() - entered)
        mark_season_changed(season)


def _entered(season: Season) -> set[int]:
    return set(season.entries.values_list("version", flat=True))


def _unfit_jobs(season: Season, wanted: Mapping[int, frozenset[int]]) -> list[int]:
    """Queued tables with a version that has left, or with two whose authors have since become teammates."""
    waiting = Entrant.objects.filter(match__contest__in=season.contest_ids, match__job__state=JobState.QUEUED)
    tables = defaultdict(list)
    for job, version in waiting.values_list("match__job", "version"):
        tables[job].append(version)

    def is_fit(table: list[int]) -> bool:
        people = [person for version in table for person in wanted.get(version, ())]
        return wanted.keys() >= set(table) and len(people) == len(set(people))

    return [job for job, table in tables.items() if not is_fit(table)]
