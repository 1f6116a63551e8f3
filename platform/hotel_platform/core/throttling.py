"""Client addresses, rate limits and daily quotas.

Rate limits are counted in Redis, so all web processes share them. Without Redis they do not apply.
"""

import hashlib
import logging
import math
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.timesince import timeuntil
from redis import Redis, RedisError
from rest_framework.throttling import BaseThrottle

from hotel_platform.core.errors import RateLimitError
from hotel_platform.core.redis_client import get_redis

log = logging.getLogger(__name__)

_BACKOFF_SECONDS = 5.0
_backoff_until: dict[Redis, float] = {}
"""Redis is skipped for a while after a failure, so that not every request waits for the time-out."""
_DAY = timedelta(days=1)


def get_client_address(request: HttpRequest) -> str:
    """Each trusted proxy appends one entry to X-Forwarded-For. Earlier entries may be forged."""
    proxies = settings.HOTEL_TRUSTED_PROXIES
    entries = request.META.get("HTTP_X_FORWARDED_FOR", "").split(",")
    forwarded = _parse_address(entries[-proxies]) if 0 < proxies <= len(entries) else None
    return str(forwarded or _parse_address(request.META.get("REMOTE_ADDR", "")) or "0.0.0.0")


def get_client_network(request: HttpRequest) -> str:
    """Return the address to count by. For IPv6 that is the /64, because one subscriber has all of it."""
    address = get_client_address(request)
    return str(IPv6Network((address, 64), strict=False).network_address) if ":" in address else address


def get_caller_key(request: HttpRequest) -> str:
    """Identify a user by id, so that a class at one address shares no limit, and a visitor by network."""
    return f"user {request.user.pk}" if request.user.is_authenticated else get_client_network(request)


def _parse_address(entry: str) -> IPv4Address | IPv6Address | None:
    entry = entry.strip().partition("%")[0]
    # Some proxies add the port.
    for text in (entry, entry.rpartition(":")[0]):
        with suppress(ValueError):
            address = ip_address(text.strip("[]"))
            return getattr(address, "ipv4_mapped", None) or address
    return None


@dataclass(frozen=True)
class RateLimit:
    """Allows `limit` of `action` (a plural, such as "uploads") in a window of `seconds`. 0 is unlimited."""

    action: str
    limit: int
    seconds: int = 60

    def hit(self, caller_key: str) -> None:
        """Count one use by this caller. Raises `RateLimitError` if that exceeds the limit."""
        client = get_redis()
        if not self.limit or client is None or time.monotonic() < _backoff_until.get(client, 0):
            return
        key = "hotel.rate." + hashlib.sha256(repr((self.action, caller_key)).encode()).hexdigest()[:32]
        try:
            pipeline = client.pipeline()
            pipeline.set(key, 0, ex=self.seconds, nx=True)
            pipeline.incr(key)
            pipeline.pttl(key)
            _, count, left_ms = pipeline.execute()
        except (RedisError, OSError) as error:
            _backoff_until[client] = time.monotonic() + _BACKOFF_SECONDS
            log.warning("Rate limits are off while Redis does not answer: %s", error)
            return
        if count > self.limit:
            raise RateLimitError(
                f"Too many {self.action}: the limit is {self.limit} in {_format_period(self.seconds)}.",
                wait=max(1, math.ceil(left_ms / 1000)),
            )


def _format_period(seconds: int) -> str:
    return {60: "a minute", 3600: "an hour", 86_400: "a day"}.get(seconds, f"{seconds} seconds")


def throttle_page(request: HttpRequest, view: object) -> None:
    """Apply the rate limits of routes outside the API."""
    route = request.resolver_match
    if request.method == "POST" and route and route.view_name == settings.LOGIN_URL:
        RateLimit("log-ins", settings.HOTEL_LOG_INS_PER_MINUTE).hit(get_client_network(request))
    _throttle_upload(request, view)


def _throttle_upload(request: HttpRequest, view: object) -> None:
    # Unlike the daily quota, this counts refused uploads too, because unpacking them is what costs time.
    if request.method == "POST" and hasattr(view, "body_limit"):
        RateLimit("uploads", settings.HOTEL_UPLOADS_PER_MINUTE).hit(get_caller_key(request))


class ApiThrottle(BaseThrottle):
    """Workers' routes do not use the REST framework, so they have no rate limit."""

    def allow_request(self, request: Any, view: Any) -> bool:
        RateLimit("API requests", settings.HOTEL_API_REQUESTS_PER_MINUTE).hit(get_caller_key(request))
        _throttle_upload(request, request.resolver_match and request.resolver_match.func)
        return True


def get_quota_wait(rows: QuerySet[Any], limit: int) -> str | None:
    """If `limit` of these rows were created in the last 24 hours, return how long to wait, as text."""
    recent = rows.filter(created_at__gt=timezone.now() - _DAY).order_by("-created_at")
    oldest = recent[limit - 1 :].first()
    return oldest and timeuntil(oldest.created_at + _DAY + timedelta(minutes=1)).replace("\xa0", " ")
