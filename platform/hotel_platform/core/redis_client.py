"""The broker's Redis, for what is no message: rate counters and health checks."""

from functools import cache

from django.conf import settings
from redis import Redis
from redis.backoff import NoBackoff
from redis.retry import Retry

_PATIENCE_SECONDS = 0.5


def broker_client() -> Redis | None:
    """None if the arena has no broker. It gives up quickly, as a request is waiting."""
    return _client(settings.HOTEL_BROKER_URL) if settings.HOTEL_BROKER_URL else None


@cache
def _client(url: str) -> Redis:
    if url.startswith("redis+socket://"):
        url = url.replace("redis+socket://", "unix://", 1).replace("virtual_host=", "db=")
    return Redis.from_url(
        url,
        socket_timeout=_PATIENCE_SECONDS,
        socket_connect_timeout=_PATIENCE_SECONDS,
        retry=Retry(NoBackoff(), 0),
    )
