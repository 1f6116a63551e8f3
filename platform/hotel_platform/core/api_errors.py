from hotel_platform.core.serializers import RefusalSerializer as RefusalSerializer  # noqa  # FORWARD
from hotel_platform.core.api import handle_exception as explain  # noqa  # FORWARD
