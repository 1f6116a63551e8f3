"""Playouts: games simulated to the end on integer codes, without creating any `Action`."""

from typing import Final, final

from hotel_engine import codes
from hotel_engine.actions import Policy
from hotel_engine.bitmasks import count_bits
from hotel_engine.errors import HotelError
from hotel_engine.machine import Machine
from hotel_engine.native_types import i64, vec
from hotel_engine.policies import choose_random, choose_sensible
from hotel_engine.rng import PlayoutRng

MAX_PLAYOUTS: Final = 1_000_000
# A win counts as 12 units, which one to four winners can split evenly.
_WIN_UNITS: Final = 12
_POLICIES: Final = tuple(Policy)


@final
class Playouts:
    """The series of playouts that follows from one seed."""

    def __init__(self, seed: int, policy: Policy) -> None:
        if policy not in _POLICIES:
            raise HotelError(f"{policy!r} is not a policy. Use one of: {', '.join(_POLICIES)}.")
        self._rng = PlayoutRng(seed)
        self._sensible: bool = policy == Policy.SENSIBLE
        self.steps: i64 = 0

    def finish(self, start: Machine) -> Machine:
        """Run the next playout and return its final position."""
        game, rng = start.copy(), self._rng
        rng.start_playout()
        while game.stage != codes.OVER:
            if game.stage <= codes.PERMIT:
                game.apply_code(1 + rng.randrange(6, 3 * game.seat + game.stage))
            else:
                game.apply_code(choose_sensible(game) if self._sensible else choose_random(game, rng))
            self.steps += 1
        return game

    def win_shares(self, start: Machine, count: i64) -> tuple[float, ...]:
        wins = vec[i64]([0] * start.seats)
        for _ in range(count):
            end = self.finish(start)
            winners: i64 = 0
            for seat in range(end.seats):
                if end.place(seat) == 1:
                    winners |= 1 << seat
            for seat in range(end.seats):
                if winners >> seat & 1:
                    wins[seat] += _WIN_UNITS // count_bits(winners)
        return tuple([int(won) / int(_WIN_UNITS * count) for won in wins])
