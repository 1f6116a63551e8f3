"""Whose bots are so slow that open matchmaking leaves them out for a while."""

from collections.abc import Mapping
from statistics import median_low
from typing import Final

from hotel_platform.jobs.models import Category, Job
from hotel_platform.jobs.scheduling import USAGE_WINDOW, Usage, get_usage
from hotel_platform.ladders.models import Season

# An owner is slow if their part of a match takes this long, and this many times the typical owner's part.
_MIN_SLOW_SECONDS: Final = 10.0
_SLOW_FACTOR: Final = 4
# Slow owners may fill the slots up to this share, so a bot that thinks hard plays freely on a quiet arena.
_SLOW_SHARE: Final = 0.25


def get_resting_owners(season: Season, slots: int) -> set[str]:
    """Return the owners whose entries get no new match for now."""
    others = Job.objects.queued().exclude(category__in=[Category.LADDER, Category.BOSS])
    is_crowded = (
        len({owner for owners in others.values_list("owners", flat=True) for owner in owners}) > slots
    )
    usage, expected = get_usage(Category.LADDER), dict[str, float]()
    resting = find_resting_owners(usage, slots)
    if not is_crowded:
        return resting
    for entry in season.entries.select_related("version__bot"):
        seconds = entry.version.trial_seconds * season.game.deals * season.game.seats
        owner = entry.version.bot.queue_owner
        expected[owner] = max(seconds, expected.get(owner, 0.0))
    return resting | find_resting_owners_in_crowd(usage, expected)


def find_resting_owners(usage: Usage, slots: int) -> set[str]:
    """Return the slow owners whose next match would take them past their share of the recent slot time."""
    slow = _find_slow_owners(usage, {})
    if not slow:
        return set()
    others = [seconds for owner, seconds in usage.seconds.items() if owner not in slow]
    spare = _SLOW_SHARE * slots * USAGE_WINDOW.total_seconds() - sum(others)
    allowance = max(*others, spare / len(slow))
    return {owner for owner, seconds in slow.items() if usage.seconds[owner] + seconds > allowance}


def find_resting_owners_in_crowd(usage: Usage, expected: Mapping[str, float]) -> set[str]:
    """No time is spare in a crowd, so slow owners share a part of the time that the ladder really got.

    `expected` has each owner's part of a match, as their trial game suggests.
    """
    slow = _find_slow_owners(usage, expected)
    used, total = sum(usage.seconds.get(owner, 0.0) for owner in slow), sum(usage.seconds.values())
    return {owner for owner, seconds in slow.items() if used + seconds > _SLOW_SHARE * (total + seconds)}


def _find_slow_owners(usage: Usage, expected: Mapping[str, float]) -> dict[str, float]:
    """Return each slow owner's part of a match."""
    per_match = {owner: seconds / usage.jobs[owner] for owner, seconds in usage.seconds.items()}
    for owner, seconds in expected.items():
        # An owner's only match may have just begun.
        if owner and usage.jobs.get(owner, 0) < 2:
            per_match[owner] = max(seconds, per_match.get(owner, 0.0))
    threshold = max(_MIN_SLOW_SECONDS, _SLOW_FACTOR * median_low(per_match.values() or [0.0]))
    return {owner: seconds for owner, seconds in per_match.items() if seconds > threshold}
