import math
from datetime import timedelta
from functools import partial
from random import Random
from typing import Final

from django.db.models import Q
from django.utils import timezone

from hotel_platform.hooks import PeriodicJob
from hotel_platform.ladders.idle import IdleGuard, delete_old_wakeups, read_signs
from hotel_platform.ladders.models import SealedEntry, Season, SeasonPhase
from hotel_platform.ladders.services.feeders import update_feeder_report
from hotel_platform.ladders.services.finals import advance_final
from hotel_platform.ladders.services.late_entries import advance_late_entry
from hotel_platform.ladders.services.matchmaking import fill_queue
from hotel_platform.ladders.services.places import update_entries
from hotel_platform.ladders.services.ratings import Tallies, refit_season
from hotel_platform.ladders.services.seasons import get_next_scheduled_time, keep_schedules

_QUICK_REFIT_SECONDS: Final = 0.5
_MAX_REFIT_PAUSE_SECONDS: Final = 10
_MAX_LAG_SECONDS: Final = 25

# These are built once, because building a query takes longer than running it.
_RUNNING = Season.objects.running().values_list(
    "pk", "fitted_revision", "contest__revision", "phase", "is_paused"
)
_LATE_ENTRIES = SealedEntry.objects.awaiting_rating().filter(
    is_pending=False, season__phase=SeasonPhase.CLOSED
)


def make_matches(guard: IdleGuard | None = None) -> None:
    """With a `guard` that is kept between ticks, a ladder on which nothing has happened is skipped."""
    guard, signs = guard or IdleGuard(), read_signs()
    # A step of a schedule is audited, or leaves a wake-up, so the seasons notice it at the next tick.
    guard.run("schedules", signs.arena, _keep_schedules)
    for season_id, season_signs in signs.seasons.items():
        guard.run(season_id, season_signs, partial(_update_season, season_id))


def _keep_schedules() -> float:
    keep_schedules()
    delete_old_wakeups()
    due = get_next_scheduled_time()
    return (due - timezone.now()).total_seconds() if due else math.inf


def _update_season(season_id: int) -> float:
    season = (
        Season.objects.running()
        .select_related("ladder", "contest", "final_contest")
        .filter(pk=season_id)
        .first()
    )
    if season is None:
        return math.inf
    update_entries(season)
    return math.inf if season.is_paused else fill_queue(season, Random())


def get_refit_pause(fit_seconds: float) -> float:
    """Refits share the interpreter with other jobs, so they get a fifth of the time if the lag allows.

    A result that just misses a refit waits for its end, the pause, and the whole of the next.
    """
    if fit_seconds < _QUICK_REFIT_SECONDS:
        return 0
    return max(0, min(4 * fit_seconds, _MAX_REFIT_PAUSE_SECONDS, _MAX_LAG_SECONDS - 2 * fit_seconds))


def refit_ratings(tallies: Tallies | None = None) -> None:
    """With `tallies` that are kept between ticks, a refit reads only the new results."""
    tallies, seasons = {} if tallies is None else tallies, list(_RUNNING.all())
    for ended in tallies.keys() - {pk for pk, *_ in seasons}:
        del tallies[ended]
    for pk, fitted_revision, revision, phase, is_paused in seasons:
        if fitted_revision < revision and (season := Season.objects.filter(pk=pk).first()):
            pause = timedelta(seconds=get_refit_pause(season.fit_seconds))
            if not pause or season.fitted_at is None or timezone.now() >= season.fitted_at + pause:
                refit_season(season, tallies)
        if phase == SeasonPhase.FINAL and not is_paused:
            advance_final(Season.objects.get(pk=pk))


def rate_late_entries() -> None:
    for entry in _LATE_ENTRIES.order_by("pk"):
        advance_late_entry(entry, Random())


def update_feeder_reports() -> None:
    for season in Season.objects.filter(Q(final_seats__gt=2) | Q(final_seats=None, ladder__seats__gt=2)):
        update_feeder_report(season)


JOBS = [
    PeriodicJob("make ladder matches", partial(make_matches, IdleGuard())),
    PeriodicJob("refit ratings", partial(refit_ratings, Tallies()), keeps_up=True),
    PeriodicJob("rate late entries", rate_late_entries),
    PeriodicJob("update feeder reports", update_feeder_reports, every_seconds=30),
]
