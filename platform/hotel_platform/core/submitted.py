from hotel_platform.core.validation import validate_api_data as validated  # noqa  # FORWARD
from hotel_platform.core.validation import validate_form_data as posted  # noqa  # FORWARD
