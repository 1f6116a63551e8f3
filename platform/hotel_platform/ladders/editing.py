from hotel_platform.ladders.services.ladders import create_ladder as create_ladder  # noqa  # FORWARD
from hotel_platform.ladders.services.ladders import edit_ladder as edit_ladder  # noqa  # FORWARD
