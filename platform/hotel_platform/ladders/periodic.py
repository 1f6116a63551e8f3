from random import Random
from typing import Final

from hotel_platform.hooks import PeriodicJob
from hotel_platform.ladders.feeders import update_report
from hotel_platform.ladders.finals import close_if_played, run_final
from hotel_platform.ladders.matchmaking import fill_queue
from hotel_platform.ladders.models import Season, SeasonPhase
from hotel_platform.ladders.services import update_entries
from hotel_platform.ladders.standings import cooldown_elapsed, refit

# A refit shares the interpreter with the scheduler's other duties, and leaves them four fifths of the time.
_REFIT_REST: Final = 4


def make_matches() -> None:
    for season in Season.objects.running().select_related("ladder", "contest", "final_contest"):
        update_entries(season)
        if not season.is_paused:
            (run_final if season.phase == SeasonPhase.FINAL else fill_queue)(season, Random())


def refit_ratings() -> None:
    for season in Season.objects.running().stale():
        if cooldown_elapsed(season.fitted_at, season.fit_seconds, _REFIT_REST):
            refit(season)
    for season in Season.objects.filter(phase=SeasonPhase.FINAL, is_paused=False):
        close_if_played(season)


def look_for_feeders() -> None:
    for season in Season.objects.filter(ladder__seats__gt=2):
        update_report(season)


JOBS = [
    PeriodicJob("make ladder matches", make_matches),
    PeriodicJob("refit ratings", refit_ratings),
    PeriodicJob("look for feeders", look_for_feeders, every_seconds=30),
]
