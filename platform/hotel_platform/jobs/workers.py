from hotel_platform.jobs.services.workers import issue_worker_token as issue_worker_token  # noqa  # FORWARD
from hotel_platform.jobs.services.workers import revoke_worker_token as revoke_worker_token  # noqa  # FORWARD
from hotel_platform.jobs.selectors import find_worker_token as find_worker_token  # noqa  # FORWARD
from hotel_platform.jobs.services.workers import register_worker as greet  # noqa  # FORWARD
from hotel_platform.jobs.services.workers import delete_stale_workers as forget_gone_workers  # noqa  # FORWARD
from hotel_platform.jobs.selectors import get_missing_worker_message as why_no_worker_for  # noqa  # FORWARD
