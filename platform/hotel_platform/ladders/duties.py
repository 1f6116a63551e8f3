from random import Random

from hotel_platform.core.scheduling import Duty
from hotel_platform.ladders.matchmaking import fill_queue
from hotel_platform.ladders.models import Season
from hotel_platform.ladders.services import update_entries
from hotel_platform.ladders.standings import refit


def make_matches() -> None:
    for season in Season.objects.running().select_related("ladder", "contest"):
        update_entries(season)
        fill_queue(season, Random())


def refit_ratings() -> None:
    for season in Season.objects.running().stale():
        refit(season)


DUTIES = [Duty("make ladder matches", make_matches), Duty("refit ratings", refit_ratings)]
