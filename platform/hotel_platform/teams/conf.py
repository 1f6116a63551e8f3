from hotel_platform import environment

TEAM_SIZE = environment.get_number("HOTEL_TEAM_SIZE", 6, 2, 100)
