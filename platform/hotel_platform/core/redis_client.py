"""A direct client of the broker's Redis, for rate limits and health checks."""

from functools import cache

from django.conf import settings
from redis import Redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from hotel_contracts.broker_url import parse_broker_url

_TIMEOUT_SECONDS = 0.5


def get_redis() -> Redis | None:
    """Return None if the arena has no broker. The time-outs are short because a request is waiting."""
    return _connect(settings.HOTEL_BROKER_URL) if settings.HOTEL_BROKER_URL else None


@cache
def _connect(url: str) -> Redis:
    return Redis.from_url(
        parse_broker_url(url).for_redis,
        socket_timeout=_TIMEOUT_SECONDS,
        socket_connect_timeout=_TIMEOUT_SECONDS,
        retry=Retry(NoBackoff(), 0),
    )
