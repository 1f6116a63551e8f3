from hotel_platform import environment

MARK_DEALS = environment.get_number("HOTEL_MARK_DEALS", 1000, 1, 100_000)
