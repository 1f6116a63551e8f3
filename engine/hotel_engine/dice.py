"""The dice of a deal: one stream for each seat and die, fixed by the seed."""

import hashlib
import re
import reprlib

from hotel_engine.actions import Die, Roll
from hotel_engine.errors import HotelError
from hotel_engine.state import State

_SEED = re.compile(r"[0-9a-f]{32}")


def is_seed(text: str) -> bool:
    return _SEED.fullmatch(text) is not None


class Dice:
    """Rolls for one game. What a seat rolls does not depend on what anyone decides."""

    def __init__(self, seed: str) -> None:
        if not is_seed(seed):
            raise HotelError(f"A seed is 32 lower-case hex digits, not {reprlib.repr(seed)}.")
        self._seed = seed
        self._rolled: dict[tuple[int, Die], int] = {}

    def roll(self, state: State) -> Roll:
        """The next roll of the die that `state` waits for. It is not applied."""
        seat, die = state.seat, state.die
        if die is None:
            raise HotelError("No die is to be rolled in this position.")
        count = self._rolled.get((seat, die), 0)
        self._rolled[seat, die] = count + 1
        digest = hashlib.sha256(f"hotel:{self._seed}:{seat}:{die!s}:{count}".encode()).digest()
        return state.faces()[int.from_bytes(digest[:8], "big") % 6]
