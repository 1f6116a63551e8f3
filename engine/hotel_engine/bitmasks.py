"""Sets of small numbers (seats, hotels, spaces) stored as the bits of one integer."""

from collections.abc import Iterable

from hotel_engine.native_types import i64


def to_mask(members: Iterable[int]) -> i64:
    mask: i64 = 0
    for member in members:
        mask |= 1 << member
    return mask


def lowest_bit(mask: i64) -> i64:
    """Return the smallest member of a non-empty mask. `mask &= mask - 1` removes it."""
    return int((mask & -mask) >> 1).bit_length()


def count_bits(mask: i64) -> i64:
    size: i64 = 0
    while mask:
        mask &= mask - 1
        size += 1
    return size


def from_mask(mask: i64) -> tuple[int, ...]:
    """Return the members in ascending order."""
    members: list[int] = []
    while mask:
        members.append(lowest_bit(mask))
        mask &= mask - 1
    return tuple(members)
