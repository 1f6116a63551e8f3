from hotel_platform.core.throttling import get_quota_wait as wait_for_quota  # noqa  # FORWARD
