from random import Random
from typing import Final

from django.db.models import Q

from hotel_platform.hooks import PeriodicJob
from hotel_platform.ladders.models import SealedEntry, Season, SeasonPhase
from hotel_platform.ladders.services.feeders import update_feeder_report
from hotel_platform.ladders.services.late_entries import advance_late_entry
from hotel_platform.ladders.services.matchmaking import fill_queue
from hotel_platform.ladders.services.places import update_entries
from hotel_platform.ladders.services.ratings import close_season_if_finished, cooldown_elapsed, refit_season
from hotel_platform.ladders.services.seasons import keep_schedules

# Refits share the interpreter with the scheduler's other jobs, so they get at most a fifth of the time.
_REFIT_COOLDOWN_FACTOR: Final = 4


def make_matches() -> None:
    keep_schedules()
    for season in Season.objects.running().select_related("ladder", "contest", "final_contest"):
        update_entries(season)
        if not season.is_paused:
            fill_queue(season, Random())


def refit_ratings() -> None:
    for season in Season.objects.running().stale():
        if cooldown_elapsed(season.fitted_at, season.fit_seconds, _REFIT_COOLDOWN_FACTOR):
            refit_season(season)
    for season in Season.objects.filter(phase=SeasonPhase.FINAL, is_paused=False):
        close_season_if_finished(season)


def rate_late_entries() -> None:
    waiting = SealedEntry.objects.awaiting_rating().filter(is_pending=False, season__phase=SeasonPhase.CLOSED)
    for entry in waiting.order_by("pk"):
        advance_late_entry(entry, Random())


def update_feeder_reports() -> None:
    for season in Season.objects.filter(Q(final_seats__gt=2) | Q(final_seats=None, ladder__seats__gt=2)):
        update_feeder_report(season)


JOBS = [
    PeriodicJob("make ladder matches", make_matches),
    PeriodicJob("refit ratings", refit_ratings),
    PeriodicJob("rate late entries", rate_late_entries),
    PeriodicJob("update feeder reports", update_feeder_reports, every_seconds=30),
]
