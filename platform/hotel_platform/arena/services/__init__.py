from hotel_platform.arena.services.setup import bootstrap as bootstrap  # noqa  # FORWARD
