from tests.platform.accounts.helpers import PASSWORD as PASSWORD  # noqa  # FORWARD
from tests.platform.accounts.helpers import NEW_PASSWORD as NEW_PASSWORD  # noqa  # FORWARD
from tests.platform.accounts.helpers import log_in_with_password as with_password  # noqa  # FORWARD
from tests.platform.accounts.helpers import sign_up_operator as operator  # noqa  # FORWARD
from tests.platform.accounts.helpers import can_log_in as logs_in  # noqa  # FORWARD
from tests.platform.accounts.helpers import is_logged_in as is_logged_in  # noqa  # FORWARD
from tests.platform.accounts.helpers import enable_rate_limits as count_rates  # noqa  # FORWARD
