from hotel_platform import environment

CHALLENGES_PER_DAY = environment.get_number("HOTEL_CHALLENGES_PER_DAY", 20, 1, 100_000)
COMPARISONS_PER_DAY = environment.get_number("HOTEL_COMPARISONS_PER_DAY", 3, 1, 100_000)
COMPARISON_DEALS = environment.get_number("HOTEL_COMPARISON_DEALS", 3000, 1, 100_000)
