from hotel_platform.ladders.services.ratings import refit_season as refit  # noqa  # FORWARD
