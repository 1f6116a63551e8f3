"""A bot of the line protocol together with its bridge, as one `BotProcess`. See `hotel_bot.bridge`.

Each has a sandbox of its own, and two pipes join them. Only the bridge gets the referee's address.
"""

import io
import os
import time
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Final

from hotel_bot.bridge import MAX_UNREAD_BYTES, STARTED, UNREAD_STATUS
from hotel_contracts.limits import MIB, Limits
from hotel_engine import FaultKind
from hotel_proto import PROTOCOL_VARIABLE
from hotel_workers.launching import BotProcess, Command, Launcher, LaunchError, Pipes
from hotel_workers.referee.clock import Stopwatch
from hotel_workers.referee.failures import Failure, describe_exit
from hotel_workers.referee.pipes import PipeReader, open_reader
from hotel_workers.runtimes.kits.python import PythonKit, get_interpreter

_BRIDGE_LIMITS: Final = Limits(memory_mib=256, scratch_mib=1)
"""These are not the arena's limits, which may be too low for the evaluator."""
_BRIDGE_ENV: Final = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "PYTHONUTF8": "1"}
_START_SECONDS: Final = 60.0
_UNREPORTED_SECONDS: Final = 2.0
"""The CPU time that a bridge may use between two answers before the referee counts it without a report.

It is enough to load the evaluator, which is free.
"""
_LAST_OUTPUT_SECONDS: Final = 0.25
"""How long the bridge has to pass on what the bot wrote just before it exited."""


def make_bridge_command(folder: Path, env: Mapping[str, str], *, sandboxed: bool) -> Command:
    """`folder` is empty."""
    setup = PythonKit().get_run_setup(sandboxed=sandboxed)
    argv = get_interpreter(sandboxed=sandboxed), "-P", "-m", "hotel_bot.bridge"
    return Command(argv, folder, {**_BRIDGE_ENV, **setup.env, **env}, setup.mounts)


class BridgedProcess:
    """Creating one starts only the bridge. Call `start_bot` before any other method but `close`."""

    def __init__(
        self, launcher: Launcher, bridge: Command, referee: Path | str, bot: Command, limits: Limits
    ) -> None:
        self._launcher, self._limits = launcher, limits
        self._command = replace(bot, env={**bot.env, PROTOCOL_VARIABLE: "lines"})
        self._rest: PipeReader | None = None
        """Reads the bot's standard output once the bridge no longer does."""
        self._exited_at: float | None = None
        self._charged = 0.0
        self._unreported = 0.0
        with ExitStack() as stack:
            try:
                bot_input, to_bot = _open_pipe(stack)
                self._from_bot, bot_output = _open_pipe(stack)
                bridge_input = stack.enter_context(_duplicate(self._from_bot))
            except OSError as error:
                raise LaunchError(f"Cannot make the pipes of a bridge: {error.strerror}.") from None
            self._bot_pipes = Pipes(bot_input, bot_output)
            self._bridge = launcher.start(bridge, referee, _BRIDGE_LIMITS, Pipes(bridge_input, to_bot))
            stack.callback(self._bridge.close)
            self._stack = stack.pop_all()
        self._bot: BotProcess

    def start_bot(self) -> None:
        """Raises `LaunchError` if the bridge fails. It is the machine's failure, since no bot has run yet."""
        stopwatch, output = Stopwatch(), b""
        while (status := self._bridge.exit_status()) is None and stopwatch.now() < _START_SECONDS:
            if STARTED in (output := output + self._bridge.read_output()):
                break
            time.sleep(0.002)
        else:
            self._bridge.kill()
            output += b"".join(iter(self._bridge.read_output, b""))
            cause = f"was not ready in {_START_SECONDS:g} s" if status is None else describe_exit(status)
            log = output.replace(STARTED, b"").decode(errors="replace")[-2000:]
            raise LaunchError(f"The bridge for the line protocol {cause}. {log}".strip())
        self._bridge_cpu_at_answer = self._bridge.cpu_seconds()
        self._bot = self._launcher.start(self._command, None, self._limits, self._bot_pipes)
        self._stack.callback(self._close_bot)

    def charge(self, reported_seconds: float) -> None:
        """Add the work that the bridge did for the bot since the last call. A report can only add to it."""
        self._charged += max(reported_seconds, self._unreported)
        self._unreported, self._bridge_cpu_at_answer = 0.0, self._bridge.cpu_seconds()

    def poll_bridge(self) -> Failure | None:
        """Measure the bridge's work on an open decision, and return its failure, if the bot has broken it."""
        used = self._bridge.cpu_seconds() - self._bridge_cpu_at_answer
        self._unreported = max(0.0, used - _UNREPORTED_SECONDS)
        if self._bridge.out_of_memory():
            limit = _BRIDGE_LIMITS.memory_mib
            return Failure(FaultKind.MEMORY, f"The bot made its bridge use more than {limit} MiB of memory.")
        if not (status := self._bridge.exit_status()):
            return None
        if status == UNREAD_STATUS:
            return Failure(
                FaultKind.ILLEGAL,
                f"The bot left more than {MAX_UNREAD_BYTES // MIB} MiB of its input unread. "
                "Read the replies to one batch of commands before writing the next.",
            )
        return Failure(FaultKind.CRASH, f"The bot's bridge {describe_exit(status)}.")

    def read_output(self) -> bytes:
        # Standard error comes last, because a crash's message there follows what the bot printed.
        return self._bridge.read_output() or (self._rest and self._rest.read()) or self._bot.read_output()

    def cpu_seconds(self) -> float:
        return self._bot.cpu_seconds() + self._charged + self._unreported

    def out_of_memory(self) -> bool:
        return self._bot.out_of_memory()

    def exit_status(self) -> int | None:
        """This is None until all the output of a bot that has exited can be read."""
        bridge_has_exited = self._bridge.exit_status() is not None
        if bridge_has_exited:
            self._read_rest()
        if (status := self._bot.exit_status()) is None:
            return None
        self._exited_at = self._exited_at or time.monotonic()
        if not bridge_has_exited and time.monotonic() - self._exited_at < _LAST_OUTPUT_SECONDS:
            return None
        self.kill()
        return status

    def _read_rest(self) -> PipeReader:
        # The reader gets a descriptor of its own, since its thread may outlive `close` by a moment.
        self._rest = self._rest or open_reader(_duplicate(self._from_bot))
        return self._rest

    def kill(self) -> None:
        self._bot.kill()
        self._bridge.kill()
        self._read_rest().wait_for_end()

    def close(self) -> None:
        self._stack.close()

    def _close_bot(self) -> None:
        self._bot.close()
        if self._rest:
            self._rest.close()


def _duplicate(pipe: io.FileIO) -> io.FileIO:
    return io.FileIO(os.dup(pipe.fileno()))


def _open_pipe(stack: ExitStack) -> tuple[io.FileIO, io.FileIO]:
    read_fd, write_fd = os.pipe()
    return stack.enter_context(io.FileIO(read_fd, "r")), stack.enter_context(io.FileIO(write_fd, "w"))
