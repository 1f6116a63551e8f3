"""Whose bots are so slow that open matchmaking leaves them out for a while."""

from statistics import median_low
from typing import Final

from hotel_platform.jobs.scheduling import USAGE_WINDOW, Usage

# An owner is slow if their part of a match takes this long, and this many times the typical owner's part.
_MIN_SLOW_SECONDS: Final = 10.0
_SLOW_FACTOR: Final = 4
# Slow owners may fill the slots up to this share, so a bot that thinks hard plays freely on a quiet arena.
_SPARE_SHARE: Final = 0.25


def find_resting_owners(usage: Usage, slots: int) -> set[str]:
    """Return the slow owners whose next match would take them past their share of the recent slot time."""
    per_match = {owner: seconds / usage.jobs[owner] for owner, seconds in usage.seconds.items()}
    threshold = max(_MIN_SLOW_SECONDS, _SLOW_FACTOR * median_low(per_match.values() or [0.0]))
    slow = {owner for owner, seconds in per_match.items() if seconds > threshold}
    if not slow:
        return set()
    others = [seconds for owner, seconds in usage.seconds.items() if owner not in slow]
    spare = _SPARE_SHARE * slots * USAGE_WINDOW.total_seconds() - sum(others)
    allowance = max(*others, spare / len(slow))
    return {owner for owner in slow if usage.seconds[owner] + per_match[owner] > allowance}
