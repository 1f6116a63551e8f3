from hotel_platform.tournaments.services.lifecycle import ACTIONS as ACTIONS  # noqa  # FORWARD
from hotel_platform.tournaments.services.lifecycle import apply_action as act  # noqa  # FORWARD
