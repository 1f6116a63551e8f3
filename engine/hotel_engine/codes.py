"""The numbers by which the machine knows what it waits for and what it is told."""

from typing import Final

from hotel_engine.words import i64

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

# The lines still to settle are a queue of two-bit entries, the next one lowest.
BANK_LINE: Final = 1
TOWN_HALL_LINE: Final = 2

# Answers. That to a roll is the face from 1 to 6, a bid is its amount, and a hotel's action is a `choice`.
ILLEGAL: Final = -1
PASS: Final = 0
CLAIMED: Final = 1


def choice(hotel: i64, number: i64) -> i64:
    """A hotel with a space or a count of buildings, or with 0 if the action has no number."""
    return (hotel + 1) << 6 | number


def hotel_in(answer: i64) -> i64:
    return (answer >> 6) - 1


def number_in(answer: i64) -> i64:
    return answer & 63
