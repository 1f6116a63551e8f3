from hotel_platform.challenges.services import start_comparison as compare  # noqa  # FORWARD
