from tests.platform.ladders.helpers import call_api as call  # noqa  # FORWARD
from tests.platform.ladders.helpers import create_team as form_team  # noqa  # FORWARD
from tests.platform.ladders.helpers import get_active_versions as active  # noqa  # FORWARD
from tests.platform.ladders.helpers import get_list as listed  # noqa  # FORWARD
from tests.platform.ladders.helpers import get_message as message  # noqa  # FORWARD
from tests.platform.ladders.helpers import get_standings as board  # noqa  # FORWARD
from tests.platform.ladders.helpers import run_ladders as run_ladders  # noqa  # FORWARD
