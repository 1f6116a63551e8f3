"""Each seat's chance to win from a position, and the luck in a game's dice."""

from typing import Final

LUCK_BOUND: Final = 1.25
"""A seat's luck in a game is never further from zero than this."""
