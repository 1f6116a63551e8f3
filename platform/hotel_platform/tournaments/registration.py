from hotel_platform.tournaments.services.registration import invite as invite  # noqa  # FORWARD
from hotel_platform.tournaments.services.registration import enter_bots as enter  # noqa  # FORWARD
