from types import SimpleNamespace

from hotel_contracts.jobs import HouseEntrant, MatchSpec
from hotel_contracts.limits import Limits
from hotel_workers.worker.pauses import Pause, Progress


def play(game_seconds, deals):
    """Play two sittings in which the first entrant uses three quarters of the time. A pause takes an hour."""
    spec = MatchSpec(
        {}, ["0"] * deals, [HouseEntrant("random")] * 2, attempt=1, lease_seconds=1, limits=Limits()
    )
    clock, pauses = SimpleNamespace(now=0), []
    progress = Progress(spec, lambda: clock.now)
    for _ in range(2 * deals):
        clock.now += game_seconds
        pauses.append(progress.add_game([3, 1]))
        if pauses[-1]:
            with progress.paused():
                clock.now += 3600
    return pauses, progress.get_seconds()


def test_a_short_match_never_pauses():
    assert play(1, deals=4) == ([None] * 8, [6, 2])


def test_a_longer_match_pauses_for_builds_but_not_after_its_last_game():
    assert play(6, deals=2) == ([None, Pause(12, builds_only=True), None, None], [18, 6])


def test_only_the_end_of_a_slow_sitting_lets_other_matches_in():
    for_builds = Pause(20, builds_only=True)
    assert play(20, deals=2) == ([for_builds, Pause(40, builds_only=False), for_builds, None], [60, 20])
