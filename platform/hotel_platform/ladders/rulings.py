from hotel_platform.ladders.services.moderation import create_ruling as make_ruling  # noqa  # FORWARD
