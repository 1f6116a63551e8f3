"""Who is calling from where, and how often.

The counters are in the broker's Redis, so all web processes share them. Without Redis nothing is limited.
"""

import hashlib
import logging
import math
import time
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from typing import Any

from django.conf import settings
from django.http import HttpRequest
from redis import Redis, RedisError
from rest_framework.throttling import BaseThrottle

from hotel_platform.core.errors import TooOftenError
from hotel_platform.core.redis_client import broker_client

log = logging.getLogger(__name__)

_REST_SECONDS = 5.0
_resting_until: dict[Redis, float] = {}
"""After a failure Redis is left alone for a while, or each request would wait for its time-out."""


def client_address(request: HttpRequest) -> str:
    """Each of HOTEL_TRUSTED_PROXIES adds one entry to X-Forwarded-For. Earlier entries are hearsay."""
    proxies = settings.HOTEL_TRUSTED_PROXIES
    entries = request.META.get("HTTP_X_FORWARDED_FOR", "").split(",")
    forwarded = _parse(entries[-proxies]) if 0 < proxies <= len(entries) else None
    return str(forwarded or _parse(request.META.get("REMOTE_ADDR", "")) or "0.0.0.0")


def client_network(request: HttpRequest) -> str:
    """What to count by: the address, or for IPv6 its /64, all of which one subscriber has."""
    address = client_address(request)
    return str(IPv6Network((address, 64), strict=False).network_address) if ":" in address else address


def caller(request: HttpRequest) -> str:
    """The user, so that a class behind one address does not share a rate; for a visitor, the network."""
    return f"user {request.user.pk}" if request.user.is_authenticated else client_network(request)


def _parse(entry: str) -> IPv4Address | IPv6Address | None:
    entry = entry.strip().partition("%")[0]
    # Some proxies add the port.
    for text in (entry, entry.rpartition(":")[0]):
        with suppress(ValueError):
            address = ip_address(text.strip("[]"))
            return getattr(address, "ipv4_mapped", None) or address
    return None


@dataclass(frozen=True)
class Rate:
    """At most `most` of `what` (a plural, such as "uploads") in `seconds` from the first. 0 is no limit."""

    what: str
    most: int
    seconds: int = 60

    def spend(self, who: str) -> None:
        """Count one for `who`, such as `caller(request)`. Raises `TooOftenError` past the limit."""
        client = broker_client()
        if not self.most or client is None or time.monotonic() < _resting_until.get(client, 0):
            return
        key = "hotel.rate." + hashlib.sha256(repr((self.what, who)).encode()).hexdigest()[:32]
        try:
            steps = client.pipeline()
            steps.set(key, 0, ex=self.seconds, nx=True)
            steps.incr(key)
            steps.pttl(key)
            _, count, left_ms = steps.execute()
        except (RedisError, OSError) as error:
            _resting_until[client] = time.monotonic() + _REST_SECONDS
            log.info("Rates are not limited while Redis does not answer: %s", error)
            return
        if count > self.most:
            raise TooOftenError(
                f"Too many {self.what}: the limit is {self.most} in {_in_words(self.seconds)}.",
                wait=max(1, math.ceil(left_ms / 1000)),
            )


def _in_words(seconds: int) -> str:
    return {60: "a minute", 3600: "an hour", 86_400: "a day"}.get(seconds, f"{seconds} seconds")


def limit_page(request: HttpRequest, view: object) -> None:
    """The rates of routes outside the API."""
    if request.method == "POST" and request.resolver_match and request.resolver_match.view_name == "log-in":
        Rate("log-ins", settings.HOTEL_LOG_INS_PER_MINUTE).spend(client_network(request))
    _limit_upload(request, view)


def _limit_upload(request: HttpRequest, view: object) -> None:
    # Unlike the daily quota, this counts refused uploads too: unpacking them is the work.
    if request.method == "POST" and hasattr(view, "body_limit"):
        Rate("uploads", settings.HOTEL_UPLOADS_PER_MINUTE).spend(caller(request))


class ApiThrottle(BaseThrottle):
    """Workers' routes are not the REST framework's, and so have no rate."""

    def allow_request(self, request: Any, view: Any) -> bool:
        Rate("API requests", settings.HOTEL_API_REQUESTS_PER_MINUTE).spend(caller(request))
        _limit_upload(request, request.resolver_match and request.resolver_match.func)
        return True
