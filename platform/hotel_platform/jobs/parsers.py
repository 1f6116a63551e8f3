"""Decoding the messages that workers send, in bounded memory.

A size limit is not enough for a report: a valid one can have hundreds of megabytes, and decoded JSON can
take thirty times the memory of its text. So a report is written to a temporary file and split into
`msgspec.Raw` slices of that file, and each slice is checked against its own limit before it is decoded.
"""

import mmap
import shutil
import tempfile
from types import GenericAlias
from typing import Any, Final

from django.http import HttpRequest
from msgspec import DecodeError, Raw, Struct, json, structs

from hotel_contracts.jobs import (
    BuildReport,
    FaultReport,
    GameReport,
    JobSpec,
    MatchReport,
    MatchSpec,
    Report,
    ReviewReport,
    SeatLog,
    SlotSeconds,
)
from hotel_contracts.limits import MIB
from hotel_engine import HotelError, parse_step
from hotel_engine.replay_format import MAX_STEPS
from hotel_platform.core.errors import RefusedError, TooLargeError

_STEP_BYTES: Final = 32
_MAX_DISTINCT_STEPS: Final = 200_000
_MAX_DECISION_LOGS: Final = 20_000  # The referee's limit for one seat in one sitting.
_DECISION_LOG_BYTES: Final = 64
_ESCAPE_BYTES: Final = 6  # JSON writes a control character as \u0001.


def decode_message(data: Any, message_type: Any) -> Any:
    try:
        return json.decode(data, type=message_type)
    except (DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise RefusedError(f"The message is malformed: {error}.") from None


def read_report(request: HttpRequest, spec: JobSpec) -> Report:
    decoder = _ReportDecoder(spec)
    if int(request.META.get("CONTENT_LENGTH") or 0) > decoder.max_body_bytes:
        raise TooLargeError(decoder.max_body_bytes)
    with tempfile.TemporaryFile(prefix="hotel-report-") as file:
        shutil.copyfileobj(request, file)
        file.flush()
        # The mapping is closed when the last slice of it is freed. An empty file cannot be mapped.
        return decoder.decode(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if file.tell() else b"")


class _RawGame(Struct):
    sitting: int
    deal: int
    steps: Raw
    faults: Raw
    logs: Raw


class _RawBuild(BuildReport, frozen=True, tag="build"):
    trial: _RawGame | None  # type: ignore[assignment]


class _RawMatch(Struct, tag="match"):
    games: Raw
    seconds: Raw = Raw(b"[]")


class _RawReview(Struct, tag="review"):
    chances: Raw


class _StepPool(dict[str, str]):
    """Holds one copy of each distinct step, so that millions of steps cost only a pointer each."""

    def __missing__(self, step: str) -> str:
        try:
            if len(step) > 100 or len(self) >= _MAX_DISTINCT_STEPS:
                raise HotelError("No game has such steps.")
            parse_step(step)
        except HotelError as error:
            raise RefusedError(f"The report is invalid. {error}") from None
        return self.setdefault(step, step)


class _ReportDecoder:
    """Decodes one report. Its limits are the most that the job's bots can make a correct worker send.

    Arrays are decoded as fixed-length tuples, which msgspec rejects at the first extra item. It would check
    the `max_length` of a list only after decoding all of it.
    """

    def __init__(self, spec: JobSpec) -> None:
        self._is_match = isinstance(spec, MatchSpec)
        self._seats = seats = len(spec.entrants) if isinstance(spec, MatchSpec) else 2
        self._games = games = seats * len(spec.seeds) if isinstance(spec, MatchSpec) else 1
        log_bytes = spec.limits.log_kib * 1024 * _ESCAPE_BYTES + _MAX_DECISION_LOGS * _DECISION_LOG_BYTES
        self._max_part_bytes = log_bytes + MIB
        # Each seat has a log in each sitting, and may have a fault in each game. A build has a log too.
        self._text_bytes_left = seats * seats * log_bytes + games * seats * 8000 * _ESCAPE_BYTES + 16 * MIB
        self._entries_left = seats * seats * _MAX_DECISION_LOGS + games * seats
        self._steps = _StepPool()
        self.max_body_bytes = self._text_bytes_left + games * MAX_STEPS * _STEP_BYTES

    def decode(self, body: mmap.mmap | bytes) -> Report:
        # Only the steps of a match can make a valid report this long.
        raw_type = _RawMatch if len(body) > self._text_bytes_left else _RawBuild | _RawMatch | _RawReview
        raw = decode_message(body, raw_type)
        if isinstance(raw, _RawBuild):
            fields = structs.asdict(raw)
            fields["trial"] = raw.trial and self._decode_game(raw.trial)
            return BuildReport(**fields)
        if isinstance(raw, _RawReview):
            _check_size(len(raw.chances) <= MIB)
            return ReviewReport(decode_message(raw.chances, dict[str, Any]))
        if not self._is_match:
            return MatchReport([])  # The job's handler refuses it for its type.
        games = decode_message(raw.games, GenericAlias(tuple, (_RawGame,) * self._games))
        _check_size(len(raw.seconds) <= 1024)
        seconds = decode_message(raw.seconds, SlotSeconds)
        return MatchReport([self._decode_game(game) for game in games], seconds)

    def _decode_game(self, game: _RawGame) -> GameReport:
        if len(game.steps) > MAX_STEPS * _STEP_BYTES or bytes(game.steps).count(b",") >= MAX_STEPS:
            raise RefusedError(f"A game has {MAX_STEPS} steps at most.")
        steps = [self._steps[step] for step in decode_message(game.steps, list[str])]
        faults = self._decode_part(game.faults, list[FaultReport])
        raw_logs = decode_message(game.logs, GenericAlias(tuple, (Raw,) * self._seats))
        logs = [self._decode_part(log, SeatLog) for log in raw_logs]
        return GameReport(game.sitting, game.deal, steps, faults, logs)

    def _decode_part(self, raw: Raw, part_type: Any) -> Any:
        """Decode a game's faults or one seat's log, and count it against the report's limits."""
        self._text_bytes_left -= len(raw)
        _check_size(len(raw) <= self._max_part_bytes and self._text_bytes_left >= 0)
        part = decode_message(raw, part_type)
        self._entries_left -= len(part.thoughts if isinstance(part, SeatLog) else part)
        _check_size(self._entries_left >= 0)
        return part


def _check_size(fits: bool) -> None:
    if not fits:
        raise RefusedError("A part of the report is larger than this job's limits allow.")
