from tests.platform.tournaments.driver import TournamentDriver as Cup  # noqa  # FORWARD
from tests.platform.tournaments.driver import FAST_SETTINGS as QUICK  # noqa  # FORWARD
from tests.platform.tournaments.driver import create_ready_bot as working_bot  # noqa  # FORWARD
