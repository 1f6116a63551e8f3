"""Child processes that are restarted if they die, and that never outlive their supervisor."""

import ctypes
import os
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Final

from hotel_cli.terminal import echo_err

_PR_SET_PDEATHSIG: Final = 1
_STOP_TIMEOUT_SECONDS: Final = 15
_STABLE_SECONDS: Final = 30
"""A child that dies sooner than this is restarted after a delay, which doubles each time."""


@dataclass
class ChildProcess:
    name: str
    argv: Sequence[str]
    env: Mapping[str, str]
    fds: Sequence[int]
    quiet: bool = False
    _process: "subprocess.Popen[bytes] | None" = field(default=None, init=False)
    _start_at: float = field(default=0.0, init=False)
    _delay: float = field(default=0.5, init=False)

    def start(self) -> None:
        self._start_at = time.monotonic()
        # With a new session, Ctrl-C reaches only the supervisor, which then stops the children in order.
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

    def restart_if_dead(self) -> None:
        now = time.monotonic()
        if self._process is None:
            if now >= self._start_at:
                self.start()
        elif (status := self._process.poll()) is not None:
            self.stop()
            self._delay = (
                0.5 if now - self._start_at > _STABLE_SECONDS else min(2 * self._delay, _STABLE_SECONDS)
            )
            self._start_at = now + self._delay
            echo_err(
                f"The {self.name} ended with status {status}. Restarting in {self._delay:g} s.", "yellow"
            )

    def stop(self) -> None:
        process, self._process = self._process, None
        if process is None:
            return
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(_STOP_TIMEOUT_SECONDS)
        # Its own children are in its group, and would otherwise outlive it.
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _stop_with_parent() -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


class StopSignals:
    """Records SIGINT, SIGTERM and SIGHUP in a flag, so that they cannot interrupt the shutdown."""

    def __init__(self) -> None:
        self.received = False
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            # Under nohup, SIGHUP stays ignored.
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._record)

    def _record(self, *_: object) -> None:
        self.received = True
