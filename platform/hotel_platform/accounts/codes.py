from hotel_platform.core.tokens import generate_code as new_code  # noqa  # FORWARD
from hotel_platform.core.tokens import normalize_code as read_code  # noqa  # FORWARD
