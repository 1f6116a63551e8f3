"""When to try again to send a mail or a chat message."""

from datetime import datetime, timedelta
from typing import Final

from django.utils import timezone

GIVE_UP_AFTER: Final = timedelta(days=3)
_SHORTEST_WAIT: Final = timedelta(minutes=1)
_LONGEST_WAIT: Final = timedelta(minutes=30)


def get_retry_time(created_at: datetime) -> datetime:
    """The wait grows with the message's age."""
    now = timezone.now()
    return now + min(max((now - created_at) / 4, _SHORTEST_WAIT), _LONGEST_WAIT)


def is_too_old(created_at: datetime) -> bool:
    return created_at < timezone.now() - GIVE_UP_AFTER
