"""Child processes that are started again if they die, and that never outlive their supervisor."""

import ctypes
import os
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Final

from hotel_cli.terminal import warn

_PR_SET_PDEATHSIG: Final = 1
_STOP_SECONDS: Final = 15
_STEADY_SECONDS: Final = 30
"""A child that dies sooner than this is restarted after a pause, which doubles each time."""


@dataclass
class Child:
    name: str
    argv: Sequence[str]
    env: Mapping[str, str]
    fds: Sequence[int]
    quiet: bool = False
    _process: "subprocess.Popen[bytes] | None" = field(default=None, init=False)
    _due: float = field(default=0.0, init=False)
    _pause: float = field(default=0.5, init=False)

    def start(self) -> None:
        self._due = time.monotonic()
        # In a session of its own, so that Ctrl-C reaches the supervisor alone, which stops all in order.
        self._process = subprocess.Popen(
            self.argv,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL if self.quiet else None,
            pass_fds=self.fds,
            start_new_session=True,
            preexec_fn=_stop_with_parent,
        )

    @property
    def has_died(self) -> bool:
        return self._process is not None and self._process.poll() is not None

    def keep_alive(self) -> None:
        now = time.monotonic()
        if self._process is None:
            if now >= self._due:
                self.start()
        elif (status := self._process.poll()) is not None:
            self.stop()
            self._pause = 0.5 if now - self._due > _STEADY_SECONDS else min(2 * self._pause, _STEADY_SECONDS)
            self._due = now + self._pause
            warn(
                f"The {self.name} ended with status {status}. It starts again in {self._pause:g} s.", "yellow"
            )

    def stop(self) -> None:
        process, self._process = self._process, None
        if process is None:
            return
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(_STOP_SECONDS)
        # Its own children are in its group, and would otherwise go on without it.
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _stop_with_parent() -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


class StopSignals:
    """Notes Ctrl-C, `kill` and a closed terminal, so that they cannot interrupt the stopping itself."""

    def __init__(self) -> None:
        self.received = False
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            # Under nohup, the terminal is meant to close.
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._note)

    def _note(self, *_: object) -> None:
        self.received = True
