"""The clocks. A bot's allowance covers a whole game, because CPU counters move in steps of milliseconds."""

import time
from typing import TYPE_CHECKING, Final

from hotel_contracts.limits import Limits
from hotel_workers.referee.failures import GRPC_WORDING, Wording

if TYPE_CHECKING:
    from hotel_proto.v1 import referee_pb2 as pb

_MAX_GAP_SECONDS: Final = 0.25


class Stopwatch:
    """Wall time, without any time for which the referee itself was suspended.

    The referee reads it many times a second, so a long gap between readings means a frozen worker or
    a sleeping laptop. That must not cost a bot its game.
    """

    def __init__(self) -> None:
        self._read_at = time.monotonic()
        self._elapsed = 0.0

    def now(self) -> float:
        previous, self._read_at = self._read_at, time.monotonic()
        self._elapsed += min(self._read_at - previous, _MAX_GAP_SECONDS)
        return self._elapsed


class GameClock:
    """One bot's allowance for one game, counted from a reading of its CPU time."""

    def __init__(self, limits: Limits, cpu_at_start: float) -> None:
        self._limits = limits
        self._cpu_at_start = cpu_at_start
        self.decisions = 0
        self.waited = 0.0
        """The wall time spent on the decisions that have been answered."""

    @property
    def cpu_allowed(self) -> float:
        return self._limits.game_seconds + self.decisions * self._limits.decision_seconds

    @property
    def wall_allowed(self) -> float:
        return self.cpu_allowed * self._limits.wall_factor + self._limits.wall_slack_seconds

    def write(self, cpu: float, message: "pb.Clock") -> None:
        message.cpu_seconds_left = self.cpu_allowed - (cpu - self._cpu_at_start)
        message.cpu_seconds_per_decision = self._limits.decision_seconds
        message.wall_seconds_left = self.wall_allowed - self.waited

    def describe_overrun(self, cpu: float, waiting: float, wording: Wording = GRPC_WORDING) -> str | None:
        """Say which limit the bot has exceeded, if any. `waiting` is the wall time of an open decision."""
        used = cpu - self._cpu_at_start
        if used > self.cpu_allowed:
            return (
                f"The bot used {used:.2f} s of CPU time in this game, and had {self.cpu_allowed:.2f} s: "
                f"{self._limits.game_seconds:g} s, plus {self._limits.decision_seconds * 1000:g} ms for each "
                f"of its {self.decisions} decisions so far. {wording.cpu_hint}"
            )
        if self.waited + waiting > self.wall_allowed:
            return (
                f"The bot kept the referee waiting for more than its {self.wall_allowed:.1f} s in this game, "
                f"while using {used:.2f} s of CPU time. {wording.wall_hint}"
            )
        return None
