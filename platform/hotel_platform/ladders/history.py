from hotel_platform.ladders.services.ratings import MAX_SNAPSHOTS as MAX_SNAPSHOTS  # noqa  # FORWARD
from hotel_platform.ladders.services.ratings import add_snapshot as add_snapshot  # noqa  # FORWARD
