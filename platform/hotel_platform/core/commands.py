from hotel_platform.launch import ArenaCommand as ArenaCommand  # noqa  # FORWARD
