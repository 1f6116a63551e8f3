"""When a long match pauses to lend its slot to other jobs, and how much slot time its entrants have used."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Final

import psutil

from hotel_contracts.jobs import JobSpec, MatchSpec

PAUSE_INTERVAL_SECONDS: Final = 10.0
SLOW_SITTING_SECONDS: Final = 30.0
MAX_PAUSED_MATCHES: Final = 4
"""In one slot. Each keeps its referee process, and the last one pauses only for builds."""


@dataclass(frozen=True)
class Pause:
    seconds: float
    """No job starts after this long. It is the time that the match has played since its last such pause."""
    builds_only: bool


class Progress:
    """Its times leave out the pauses."""

    def __init__(self, spec: JobSpec, clock: Callable[[], float] = time.monotonic) -> None:
        entrants, deals = (len(spec.entrants), len(spec.seeds)) if isinstance(spec, MatchSpec) else (0, 0)
        self.games_done = 0
        self._deals = deals
        self._waited = [0.0] * entrants
        self._clock = clock
        # One value, so that the thread that sends heartbeats never sees half of a change.
        self._timer: tuple[float, float | None] = 0.0, clock()
        """The seconds played before the last pause, and when it ended. That is None during a pause."""
        self._last_pause = 0.0
        self._sitting_start = 0.0

    def _get_elapsed(self) -> float:
        before, resumed_at = self._timer
        return before if resumed_at is None else before + self._clock() - resumed_at

    def get_seconds(self) -> list[float]:
        """Divide the slot time among the entrants, in proportion to how long each has kept the others."""
        weights = self._waited if any(self._waited) else [1.0] * len(self._waited)
        return [round(self._get_elapsed() * weight / sum(weights), 3) for weight in weights]

    def add_game(self, waited: Sequence[float]) -> Pause | None:
        """Return the pause that is due after this game, if any."""
        self.games_done += 1
        self._waited = [total + more for total, more in zip(self._waited, waited, strict=True)]
        if self.games_done == self._deals * len(self._waited):
            return None
        now, pause = self._get_elapsed(), None
        if now - self._last_pause >= PAUSE_INTERVAL_SECONDS:
            pause = Pause(now - self._last_pause, builds_only=True)
        if self.games_done % self._deals == 0:
            # Another match may run only while none of this one's bots is alive. Such a bot could carry the
            # other match's dice from one sitting to the next.
            if now - self._sitting_start >= SLOW_SITTING_SECONDS:
                pause = Pause(now - self._sitting_start, builds_only=False)
            self._sitting_start = now
        if pause:
            self._last_pause = now
        return pause

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._timer = self._get_elapsed(), None
        try:
            yield
        finally:
            self._timer = self._get_elapsed(), self._clock()


@contextmanager
def freeze_bots(referee_pid: int) -> Iterator[None]:
    """Stop the referee's descendants, or a bot with a busy thread would use up its next game's clock."""
    frozen: list[psutil.Process] = []
    try:
        with suppress(psutil.NoSuchProcess):
            frozen = psutil.Process(referee_pid).children(recursive=True)
        for process in frozen:
            with suppress(psutil.Error):
                process.suspend()
        yield
    finally:
        for process in reversed(frozen):
            with suppress(psutil.Error):
                process.resume()
