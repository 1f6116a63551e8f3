"""The stored forms of a game and of a seat's log. Each is a format byte, then zlib.

A game keeps only its decisions, one a line in the rules' notation: the dice follow from the seed, and whose
turn it is from the rules. A log is the JSON of `PrivateSeat`.
"""

import zlib
from collections.abc import Iterable
from typing import Final

import msgspec

from hotel_contracts.jobs import SeatLog
from hotel_engine import Action, Dice, ReplayError, Ruleset, State, Step, parse_action

_FORMAT: Final = b"\x01"


class PrivateSeat(msgspec.Struct, frozen=True, omit_defaults=True):
    log: SeatLog
    fault_detail: str = ""


def pack_steps(steps: Iterable[Step]) -> bytes:
    return _pack("\n".join(str(step.what) for step in steps if isinstance(step.what, Action)).encode())


def unpack_steps(data: bytes | memoryview, ruleset: Ruleset, seed: str, seats: int) -> list[Step]:
    decisions = map(parse_action, _unpack(data).decode().splitlines())
    state, dice, steps = State(ruleset, seats), Dice(seed), []
    while not state.is_over:
        what = dice.roll(state) if state.is_chance else next(decisions, None)
        if what is None:
            raise ReplayError("The stored decisions stop before the game is over.")
        steps.append(Step(state.seat, what))
        state.apply(what)
    return steps


def pack_seat(seat: PrivateSeat) -> bytes:
    return _pack(msgspec.json.encode(seat))


def unpack_seat(data: bytes | memoryview) -> PrivateSeat:
    return msgspec.json.decode(_unpack(data), type=PrivateSeat)


def _pack(data: bytes) -> bytes:
    return _FORMAT + zlib.compress(data)


def _unpack(data: bytes | memoryview) -> bytes:
    if bytes(data[:1]) != _FORMAT:
        raise ReplayError("This game was stored by a newer release. Upgrade Hotel Arena to read it.")
    return zlib.decompress(data[1:])
