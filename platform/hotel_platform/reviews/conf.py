from hotel_platform import environment

MAX_PENDING = environment.get_number("HOTEL_REVIEWS_WAITING", 4, 1, 10_000)
MAX_PER_HOUR = environment.get_number("HOTEL_REVIEWS_PER_HOUR", 60, 0, 10**9)
COOLDOWN_SECONDS = environment.get_number("HOTEL_REVIEW_REST_SECONDS", 10.0, 0.0, 86_400.0)
