"""How games and logs are stored in the database: a format byte, followed by zlib data.

A game stores only its decisions, one per line in the rules' notation. The dice follow from the seed, and the
seat to act follows from the rules. A log is the JSON of `StoredSeatLog`.
"""

import zlib
from collections.abc import Iterable
from typing import Final

import msgspec

from hotel_contracts.jobs import SeatLog
from hotel_engine import Action, Dice, ReplayError, Ruleset, State, Step, parse_action

_FORMAT_VERSION: Final = b"\x01"


class StoredSeatLog(msgspec.Struct, frozen=True, omit_defaults=True):
    log: SeatLog
    fault_detail: str = ""


def compress_steps(steps: Iterable[Step]) -> bytes:
    return _compress("\n".join(str(step.what) for step in steps if isinstance(step.what, Action)).encode())


def decompress_steps(data: bytes | memoryview, ruleset: Ruleset, seed: str, seats: int) -> list[Step]:
    decisions = map(parse_action, _decompress(data).decode().splitlines())
    state, dice, steps = State(ruleset, seats), Dice(seed), []
    while not state.is_over:
        what = dice.roll(state) if state.is_chance else next(decisions, None)
        if what is None:
            raise ReplayError("The stored decisions stop before the game is over.")
        steps.append(Step(state.seat, what))
        state.apply(what)
    return steps


def compress_seat_log(seat: StoredSeatLog) -> bytes:
    return _compress(msgspec.json.encode(seat))


def decompress_seat_log(data: bytes | memoryview) -> StoredSeatLog:
    return msgspec.json.decode(_decompress(data), type=StoredSeatLog)


def _compress(data: bytes) -> bytes:
    return _FORMAT_VERSION + zlib.compress(data)


def _decompress(data: bytes | memoryview) -> bytes:
    if bytes(data[:1]) != _FORMAT_VERSION:
        raise ReplayError("This game was stored by a newer release. Upgrade Hotel Arena to read it.")
    return zlib.decompress(data[1:])
