"""The seeded random numbers of playouts, identical with and without compilation. Real games use `Dice`."""

from typing import Final, final

from hotel_engine.native_types import i64, vec

# Multiply-with-carry in base 2**32. The multiplier is below 2**31, so nothing overflows a signed word, and
# _MULTIPLIER * 2**32 - 1 is a safe prime, so the period is about 2**62.
_MULTIPLIER: Final = 2_083_801_278
_LOW_32_BITS: Final = (1 << 32) - 1
_MAX_FAST_LIMIT: Final = 1 << 31

# Streams 0 to 11 belong to the three dice of the four seats.
DECISION_STREAM: Final = 12
_SEED_STREAM: Final = 13


@final
class PlayoutRng:
    """A stream for each seat and die, as in a real game, so that decisions do not shift anyone's rolls."""

    def __init__(self, seed: int) -> None:
        self._streams = vec[i64]([0] * (_SEED_STREAM + 1))
        self._streams[_SEED_STREAM] = _hash_seed(seed)

    def start_playout(self) -> None:
        """Reseed the streams, so that they do not depend on how many numbers the last playout drew."""
        for stream in range(_SEED_STREAM):
            high = self.randrange(1 << 30, _SEED_STREAM)
            self._streams[stream] = (high << 32 | self.randrange(1 << 31, _SEED_STREAM) << 1) + 1

    def randrange(self, limit: i64, stream: i64) -> i64:
        """Return a number from 0 to `limit - 1`."""
        state = self._streams[stream]
        state = _MULTIPLIER * (state & _LOW_32_BITS) + (state >> 32)
        self._streams[stream] = state
        return (state & _LOW_32_BITS) * limit >> 32 if limit <= _MAX_FAST_LIMIT else state % limit


def _hash_seed(seed: int) -> i64:
    """Turn any integer into a generator state. Neighbouring seeds give unrelated states."""
    prime = (1 << 61) - 1
    for _ in range(3):
        seed = (seed + 1) * 0x1E37_79B9_7F4A_7C15 % prime
        seed ^= seed >> 29
    return seed + 1
