"""Starting the chain, and waiting until the sandbox either stands or has failed."""

import contextlib
import io
import json
import os
import select
import signal
import subprocess
import time
from typing import Final

from hotel_workers.sandbox.bubblewrap import READY
from hotel_workers.sandbox.lifeline import Lifeline

_PATIENCE_SECONDS: Final = 60.0


class SetUpError(Exception):
    """The sandbox was not made. The message is what its programs said."""


def pipe(held: contextlib.ExitStack) -> tuple[io.FileIO, io.FileIO]:
    """The reading and the writing end. They close with `held` at the latest."""
    reading, writing = os.pipe()
    return held.enter_context(io.FileIO(reading, "r")), held.enter_context(io.FileIO(writing, "w"))


class Handshake:
    """The bot's first instruction waits behind a gate until its lifeline is in place.

    If we die before that, the gate opens too, but then nobody reads READY and the sandbox ends there.
    """

    def __init__(self, rules: bytes, held: contextlib.ExitStack) -> None:
        self._held = held
        self._deadline = time.monotonic() + _PATIENCE_SECONDS
        self.log, self.their_log = pipe(held)
        self._info, self.their_info = pipe(held)
        self.their_gate, self._gate = pipe(held)
        self.their_rules = held.enter_context(io.FileIO(os.memfd_create("filter"), "r+"))
        self.their_rules.write(rules)
        self.their_rules.seek(0)

    def spawn(self, argv: list[str], stdout: io.FileIO) -> "subprocess.Popen[bytes]":
        passed = (self.their_rules, self.their_info, self.their_gate)
        chain = subprocess.Popen(
            argv,
            cwd="/",
            env={},
            # With a reader of its own, bubblewrap survives its report even if we have died. Dying there
            # would leave its child waiting for ever.
            stdin=self._info,
            stdout=stdout,
            stderr=self.their_log,
            pass_fds=[file.fileno() for file in passed],
            start_new_session=True,
            umask=0o022,
        )
        self._held.callback(_end, chain)
        for file in (*passed, self.their_log, stdout):
            file.close()
        return chain

    def first_process(self) -> int:
        """The id on the host of the sandbox's process 1."""
        report = self._read_until(self._info, b"}")
        if not report.endswith(b"}"):
            raise self.failure()
        return int(json.loads(report)["child-pid"])

    def tie(self, pid: int) -> Lifeline:
        lifeline = Lifeline(pid)
        self._held.callback(lifeline.close)
        return lifeline

    def release(self) -> None:
        self._gate.close()
        self._info.close()
        said = self._read_until(self.log, READY)
        if not said.endswith(READY):
            raise _failure(said)
        os.set_blocking(self.log.fileno(), False)

    def failure(self) -> SetUpError:
        return _failure(self._read_until(self.log, READY))

    def _read_until(self, source: io.FileIO, last: bytes) -> bytes:
        """Byte by byte, because what follows READY is the bot's own output."""
        waiting = select.poll()
        waiting.register(source, select.POLLIN)
        text = b""
        while not text.endswith(last):
            if not waiting.poll(max(0.0, self._deadline - time.monotonic()) * 1000):
                raise SetUpError(f"it was not ready within {_PATIENCE_SECONDS:.0f} seconds")
            if not (byte := source.read(1)):
                break
            text += byte
        return text


def _failure(said: bytes) -> SetUpError:
    return SetUpError(said.decode(errors="replace").strip() or "bubblewrap ended without a word")


def _end(chain: "subprocess.Popen[bytes]") -> None:
    if chain.returncode is None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(chain.pid, signal.SIGKILL)
        chain.wait()
