"""Reviews that are quick enough for a web request. Each web process keeps the latest in its memory."""

import hashlib
import threading
from collections.abc import Callable
from typing import Final

from django.core.cache.backends.locmem import LocMemCache

from hotel_platform.core.throttling import RateLimit
from hotel_platform.reviews import conf
from hotel_viewer.frames import Json

_WAIT_SECONDS: Final = 0.25

reviews: Final = LocMemCache("reviews", {"TIMEOUT": None, "OPTIONS": {"MAX_ENTRIES": 300}})
computing: Final = threading.Lock()


def count_review(requester: str) -> None:
    """Raise `RateLimitError` if the web processes have computed too many reviews for this requester."""
    RateLimit("games to review", conf.MAX_QUICK_PER_MINUTE).hit(requester)


def get_or_compute(inputs: object, compute: Callable[[], Json | None], requester: str) -> Json | None:
    """Return None if the process is busy with other reviews. The `repr` of `inputs` identifies the result.

    A process computes one at a time, so a crowd of visitors cannot take all of its threads, and those who
    open the same game share one computation.
    """
    key = hashlib.sha256(repr(inputs).encode()).hexdigest()
    found: Json | None = reviews.get(key)
    if found is not None or not computing.acquire(timeout=_WAIT_SECONDS):
        return found
    try:
        if (found := reviews.get(key)) is None:
            count_review(requester)
            reviews.set(key, found := compute())
        return found
    finally:
        computing.release()
