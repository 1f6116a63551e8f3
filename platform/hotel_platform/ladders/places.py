from hotel_platform.ladders.services.places import activate_bot as activate  # noqa  # FORWARD
