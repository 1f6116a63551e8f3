"""Imagined endings of a game, played inside the machine without making a single action."""

from typing import Final, final

from hotel_engine import codes
from hotel_engine.errors import HotelError
from hotel_engine.luck import Luck
from hotel_engine.machine import Machine
from hotel_engine.masks import size_of
from hotel_engine.policies import random_answer, sensible_answer
from hotel_engine.records import Policy
from hotel_engine.words import i64, vec

MAX_PLAYOUTS: Final = 1_000_000
# One to four winners can all split a win of this size evenly.
_WIN: Final = 12
_POLICIES: Final = tuple(Policy)


@final
class Playouts:
    """The series of playouts that follows from one seed."""

    def __init__(self, seed: int, policy: Policy) -> None:
        if policy not in _POLICIES:
            raise HotelError(f"{policy!r} is not a policy. Use one of: {', '.join(_POLICIES)}.")
        self._luck = Luck(seed)
        self._sensible: bool = policy == Policy.SENSIBLE
        self.steps: i64 = 0

    def finish(self, start: Machine) -> Machine:
        """The next playout's last position."""
        game, luck = start.copy(), self._luck
        luck.shuffle()
        while game.waiting != codes.OVER:
            if game.waiting <= codes.PERMIT:
                game.take(1 + luck.below(6, 3 * game.seat + game.waiting))
            else:
                game.take(sensible_answer(game) if self._sensible else random_answer(game, luck))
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
                    wins[seat] += _WIN // size_of(winners)
        return tuple([int(won) / int(_WIN * count) for won in wins])
