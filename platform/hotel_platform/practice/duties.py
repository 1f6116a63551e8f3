from hotel_platform.core.scheduling import Duty
from hotel_platform.practice.services import forget_old_games

DUTIES = [Duty("forget old practice games", forget_old_games, every_seconds=3600)]
