"""Sets of small numbers (seats, hotels, spaces) as the bits of one word."""

from collections.abc import Iterable

from hotel_engine.words import i64


def mask_of(members: Iterable[int]) -> i64:
    mask: i64 = 0
    for member in members:
        mask |= 1 << member
    return mask


def lowest(mask: i64) -> i64:
    """The smallest member. There must be one. `mask &= mask - 1` removes it."""
    return int((mask & -mask) >> 1).bit_length()


def size_of(mask: i64) -> i64:
    size: i64 = 0
    while mask:
        mask &= mask - 1
        size += 1
    return size


def members_of(mask: i64) -> tuple[int, ...]:
    """The members, smallest first."""
    members: list[int] = []
    while mask:
        members.append(lowest(mask))
        mask &= mask - 1
    return tuple(members)
