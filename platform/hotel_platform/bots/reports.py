from hotel_platform.bots.handlers import verify_replay as verify_replay  # noqa  # FORWARD
