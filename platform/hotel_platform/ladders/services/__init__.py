from hotel_platform.ladders.selectors.ladders import get_queued_jobs as queued_jobs  # noqa  # FORWARD
from hotel_platform.ladders.services.ladders import ensure_main_ladder as ensure_main_ladder  # noqa  # FORWARD
from hotel_platform.ladders.services.places import cancel_queued_jobs as call_off  # noqa  # FORWARD
from hotel_platform.ladders.services.places import update_entries as update_entries  # noqa  # FORWARD
