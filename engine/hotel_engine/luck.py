"""The random numbers of playouts: quick, seeded, and the same compiled or not. Real games use `Dice`."""

from typing import Final, final

from hotel_engine.words import i64, vec

# Multiply-with-carry in base 2**32. The multiplier is below 2**31, so nothing overflows a signed word, and
# _MULTIPLIER * 2**32 - 1 is a safe prime, so the period is about 2**62.
_MULTIPLIER: Final = 2_083_801_278
_LOW: Final = (1 << 32) - 1
_WIDE: Final = 1 << 31

# Streams 0 to 11 belong to the three dice of the four seats.
CHOICES: Final = 12
_SEEDS: Final = 13


@final
class Luck:
    """A stream for each seat and die, as in a real game, so that decisions do not shift anyone's rolls."""

    def __init__(self, seed: int) -> None:
        self._streams = vec[i64]([0] * (_SEEDS + 1))
        self._streams[_SEEDS] = _scrambled(seed)

    def shuffle(self) -> None:
        """Start the next playout's streams, which do not depend on how much the last one drew."""
        for stream in range(_SEEDS):
            self._streams[stream] = (self.below(1 << 30, _SEEDS) << 32 | self.below(_WIDE, _SEEDS) << 1) + 1

    def below(self, limit: i64, stream: i64) -> i64:
        """A number from 0 to `limit - 1`."""
        state = self._streams[stream]
        state = _MULTIPLIER * (state & _LOW) + (state >> 32)
        self._streams[stream] = state
        return (state & _LOW) * limit >> 32 if limit <= _WIDE else state % limit


def _scrambled(seed: int) -> i64:
    """Any whole number as a generator's state. Neighbouring seeds give unrelated states."""
    prime = (1 << 61) - 1
    for _ in range(3):
        seed = (seed + 1) * 0x1E37_79B9_7F4A_7C15 % prime
        seed ^= seed >> 29
    return seed + 1
