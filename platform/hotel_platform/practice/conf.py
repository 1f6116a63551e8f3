from hotel_platform import environment

MAX_GAMES = environment.get_number("HOTEL_PRACTICE_GAMES", 10_000, 1, 10**9)
STARTS_PER_HOUR = environment.get_number("HOTEL_PRACTICE_STARTS_PER_HOUR", 300, 0, 10**9)
