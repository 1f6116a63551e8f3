"""What happens to a request for a host name that the arena does not serve."""

import logging
import time
from contextlib import suppress
from ipaddress import ip_address
from typing import Final

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port

from hotel_platform.core.middleware import Handler

log = logging.getLogger(__name__)

_HEALTH_CHECKS: Final = ("/livez", "/healthz", "/readyz")
_METRICS: Final = "/metrics"
_QUIET_SECONDS: Final = 60


class UnknownHostMiddleware:
    """Lets monitors through, which call a pod or a server by its address. It logs the other refusals."""

    def __init__(self, get_response: Handler) -> None:
        self._get_response = get_response
        self._quiet_until: dict[bool, float] = {}

    def __call__(self, request: HttpRequest) -> HttpResponse:
        try:
            request.get_host()
        except DisallowedHost:
            host = request.headers.get("Host", "")
            if _answers_any_host(request.path_info, host):
                request.META["HTTP_HOST"] = "localhost"
            else:
                self._log_refusal(host, is_scrape=request.path_info == _METRICS)
        return self._get_response(request)

    def _log_refusal(self, host: str, *, is_scrape: bool) -> None:
        # Scanners must neither fill the log nor hide a failing scrape.
        if time.monotonic() >= self._quiet_until.get(is_scrape, 0):
            self._quiet_until[is_scrape] = time.monotonic() + _QUIET_SECONDS
            log.warning(
                "Refused %s for the host %r. If that name is the arena's, add it to HOTEL_ALLOWED_HOSTS.",
                "a scrape of /metrics" if is_scrape else "a request",
                host[:100],
            )


def _answers_any_host(path: str, host: str) -> bool:
    if path != _METRICS:
        return path in _HEALTH_CHECKS
    # Without a token, another site's page could read the metrics by pointing its own name at the arena.
    with suppress(ValueError):
        ip_address(split_domain_port(host)[0].strip("[]"))
        return True
    return bool(settings.HOTEL_METRICS_TOKEN)
