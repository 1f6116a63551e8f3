from hotel_platform import environment

REVIEW_REST_SECONDS = environment.get_number("HOTEL_REVIEW_REST_SECONDS", 10.0, 0.0, 86_400.0)
