from hotel_platform.hooks import PeriodicJob
from hotel_platform.practice.services import forget_old_games

JOBS = [PeriodicJob("forget old practice games", forget_old_games, every_seconds=3600)]
