"""Checking a game that a worker reports."""

from functools import lru_cache

from hotel_contracts.jobs import GameReport
from hotel_engine import Fault, HotelError, Replay, Ruleset, parse_step
from hotel_platform.core.errors import RefusedError

_LONGEST_STEP = 100

# A match has tens of thousands of steps, but only a few hundred different ones.
_parse_step = lru_cache(maxsize=4096)(parse_step)


def verify_replay(game: GameReport, ruleset: Ruleset, seed: str, seats: int) -> Replay:
    """Play the reported steps from the platform's own seed. Raises `RefusedError` unless they hold."""
    try:
        if len(game.logs) != seats:
            raise HotelError(f"It has {len(game.logs)} logs for {seats} seats.")
        if max(map(len, game.steps), default=0) > _LONGEST_STEP:
            raise HotelError(f"A step has {_LONGEST_STEP} characters at most.")
        faults = [Fault(fault.seat, fault.step, fault.kind) for fault in game.faults]
        return Replay.of_steps(ruleset, seed, [""] * seats, map(_parse_step, game.steps), faults)
    except HotelError as error:
        raise RefusedError(
            f"The game of sitting {game.sitting}, deal {game.deal} is untrue. {error}"
        ) from None
