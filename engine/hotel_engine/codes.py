"""The integer codes that `Machine` uses for stages, lines and steps."""

from typing import Final

from hotel_engine.native_types import i64

NOBODY: Final = -1
"""No seat, or no hotel. As a payer, payee or owner it is the bank. The public API says None instead."""

# Stages: what the machine waits for. Rolls come first, then decisions about a hotel, then the rest.
MOVE: Final = 0
NIGHTS: Final = 1
PERMIT: Final = 2
TOWN_HALL: Final = 3
BUY: Final = 4
PLAN: Final = 5
FREE_ENTRANCE: Final = 6
FREE_PHASE: Final = 7
FACILITIES: Final = 8
SELL: Final = 9
BID: Final = 10
CLAIM: Final = 11
OVER: Final = 12

# The lines still to settle are a queue of two-bit entries, with the next one in the lowest bits.
BANK_LINE: Final = 1
TOWN_HALL_LINE: Final = 2

# Steps. A roll's code is its face (1 to 6), a bid's is its amount, and a hotel action's is `pack_choice`.
ILLEGAL: Final = -1
PASS: Final = 0
CLAIMED: Final = 1


def pack_choice(hotel: i64, number: i64) -> i64:
    """`number` is a space or a count of buildings, or 0 if the action has no number."""
    return (hotel + 1) << 6 | number


def unpack_hotel(code: i64) -> i64:
    return (code >> 6) - 1


def unpack_number(code: i64) -> i64:
    return code & 63
