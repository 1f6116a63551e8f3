from hotel_platform import environment

TEAM_SIZE = environment.number("HOTEL_TEAM_SIZE", 6, 2, 100)
