from hotel_platform.hooks import PeriodicJob
from hotel_platform.practice.services import delete_old_games

JOBS = [PeriodicJob("delete old practice games", delete_old_games, every_seconds=3600)]
