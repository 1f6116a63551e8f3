from hotel_platform import environment

MAX_PENDING = environment.get_number("HOTEL_REVIEWS_WAITING", 4, 1, 10_000)
MAX_PER_HOUR = environment.get_number("HOTEL_REVIEWS_PER_HOUR", 60, 0, 10**9)
MAX_QUICK_PER_MINUTE = environment.get_number("HOTEL_QUICK_REVIEWS_PER_MINUTE", 120, 0, 10**9)
