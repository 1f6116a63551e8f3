from hotel_platform.web_server import require_proxy_count as require_proxy_count  # noqa  # FORWARD
from hotel_platform.web_server import open_listener as listen  # noqa  # FORWARD
from hotel_platform.web_server import serve as serve  # noqa  # FORWARD
