"""Decoding what a worker sends, within what the job that it holds can honestly come to."""

import mmap
import tempfile
from dataclasses import dataclass
from typing import Any, Final, Self

import msgspec
from django.http import HttpRequest

from hotel_contracts.jobs import FaultReport, GameReport, JobSpec, MatchReport, MatchSpec, Report, SeatLog
from hotel_contracts.limits import MIB
from hotel_engine import HotelError, parse_step
from hotel_engine.replay_format import MAX_STEPS
from hotel_platform.core.errors import RefusedError, TooLargeError
from hotel_platform.core.json_census import JsonCensus
from hotel_platform.core.middleware import DEEPEST_JSON

_PIECE: Final = 256 * 1024
_STEP_BYTES: Final = 32
_THOUGHTS: Final = 20_000
"""As many as a referee keeps for a seat in a sitting."""
_THOUGHT_BYTES: Final = 64
_ESCAPED: Final = 6
"""JSON spells a control character in six bytes."""
_FEW_STRINGS: Final = 1_000_000
_MOST_DIFFERENT_STEPS: Final = 200_000


def decode(data: Any, shape: Any) -> Any:
    try:
        return msgspec.json.decode(data, type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        problem = str(error)
    raise RefusedError(f"The message is malformed: {problem}.")


@dataclass(frozen=True)
class _Allowance:
    """The most that an honest report holds, whatever its bots do."""

    games: int
    containers: int
    log_bytes: int

    @classmethod
    def of(cls, spec: JobSpec) -> Self:
        seats = len(spec.entrants) if isinstance(spec, MatchSpec) else 2
        games = seats * len(spec.seeds) if isinstance(spec, MatchSpec) else 1
        one_log = spec.limits.log_kib * 1024 * _ESCAPED + _THOUGHTS * _THOUGHT_BYTES
        return cls(
            games,
            containers=seats * seats * _THOUGHTS + games * (4 + 3 * seats) + 10,
            # With a fault's description for each seat of each game, and a build's log.
            log_bytes=seats * seats * one_log + games * seats * 8000 * _ESCAPED + 16 * MIB,
        )

    @property
    def body_bytes(self) -> int:
        return self.log_bytes + self.games * MAX_STEPS * _STEP_BYTES


class _PackedGame(msgspec.Struct):
    sitting: int
    deal: int
    steps: msgspec.Raw
    faults: msgspec.Raw
    logs: msgspec.Raw


class _PackedMatch(msgspec.Struct, tag="match"):
    games: list[_PackedGame]


def read_report(request: HttpRequest, spec: JobSpec) -> Report:
    """The body goes to a file, and is counted on its way there. Only what passes is decoded."""
    allowance, census = _Allowance.of(spec), JsonCensus()
    if int(request.META.get("CONTENT_LENGTH") or 0) > allowance.body_bytes:
        raise TooLargeError(allowance.body_bytes)
    with tempfile.TemporaryFile(prefix="hotel-report-") as file:
        while piece := request.read(_PIECE):
            census.feed(piece)
            if census.deepest > DEEPEST_JSON or census.containers > allowance.containers:
                raise RefusedError("The message is malformed: it has more parts than this job's report can.")
            file.write(piece)
        if file.tell() <= allowance.log_bytes and census.strings <= _FEW_STRINGS:
            file.seek(0)
            report: Report = decode(file.read(), Report)
            return report
        file.flush()
        # Not closed here: the parts point into it, and it goes with the last of them.
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    return _long_match(decode(mapped, _PackedMatch).games, allowance)


def _long_match(games: list[_PackedGame], allowance: _Allowance) -> MatchReport:
    """Decoded a game at a time, with one copy of each different step."""
    if len(games) != allowance.games:
        raise RefusedError(f"This job's report has {allowance.games} games.")
    if sum(len(game.logs) + len(game.faults) for game in games) > allowance.log_bytes:
        raise RefusedError("The report's logs are longer than the limit on logs allows.")
    known: dict[str, str] = {}
    return MatchReport(
        [
            GameReport(
                game.sitting,
                game.deal,
                _steps(game.steps, known),
                decode(game.faults, list[FaultReport]),
                decode(game.logs, list[SeatLog]),
            )
            for game in games
        ]
    )


def _steps(packed: msgspec.Raw, known: dict[str, str]) -> list[str]:
    if len(packed) > MAX_STEPS * _STEP_BYTES or bytes(packed).count(b",") >= MAX_STEPS:
        raise RefusedError(f"A game has {MAX_STEPS} steps at most.")
    steps: list[str] = decode(packed, list[str])
    for index, step in enumerate(steps):
        if step not in known:
            try:
                if len(step) > 100 or len(known) >= _MOST_DIFFERENT_STEPS:
                    raise HotelError("No game has such steps.")
                parse_step(step)
            except HotelError as error:
                raise RefusedError(f"The report is untrue. {error}") from None
            known[step] = step
        steps[index] = known[step]
    return steps
