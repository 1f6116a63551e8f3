from hotel_platform.tournaments.services.configuration import create_tournament as create_tournament  # noqa  # FORWARD
from hotel_platform.tournaments.services.configuration import resolve_ruleset as chosen_ruleset  # noqa  # FORWARD
