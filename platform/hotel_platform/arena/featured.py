from hotel_platform.arena.selectors import get_featured_game as featured_game  # noqa  # FORWARD
