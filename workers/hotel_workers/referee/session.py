"""One run of a bot's process, from its start until it fails or the sitting ends."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Final

from hotel_contracts.limits import Limits
from hotel_engine import FaultKind
from hotel_proto import PROTOCOL
from hotel_workers.launching import BotProcess
from hotel_workers.referee.bridged import BridgedProcess
from hotel_workers.referee.clock import GameClock, Stopwatch
from hotel_workers.referee.connection import Connection, parse_message
from hotel_workers.referee.failures import GRPC_WORDING, LINES_WORDING, Failure, describe_exit
from hotel_workers.referee.logs import LogRecorder

if TYPE_CHECKING:
    from hotel_proto.v1 import referee_pb2 as pb

_EXIT_SECONDS: Final = 2.0
"""How long a bot may take to exit after its stream has ended, so that we get its status and last output."""
_MAX_READS: Final = 64

Starter = Callable[[Connection], BotProcess | None]
"""Starts a bot that will dial the connection. It returns None if the author starts the bot manually."""


class BotSession:
    def __init__(
        self, connection: Connection, limits: Limits, stopwatch: Stopwatch, log: LogRecorder
    ) -> None:
        self.connection = connection
        self.process: BotProcess | None = None
        """None for a manually started bot, which has no limits."""
        self.clock: GameClock | None = None
        """None until the bot has said hello."""
        self.asked_at: float | None = None
        """When the unanswered decision was sent, if there is one."""
        self.decisions = 0
        self.last_answered: pb.Decision | None = None
        self.games_finished = 0
        self.failure: Failure | None = None
        self._bridged: BridgedProcess | None = None
        self._wording = GRPC_WORDING
        self._limits = limits
        self._stopwatch = stopwatch
        self._log = log
        self._started_at: float | None = None
        self._stream_ended_at: float | None = None
        # Creating and removing a sandbox both block, so each seat does them in its own thread. With a single
        # thread, the removal follows the creation even if the sitting is interrupted in between.
        self._thread = ThreadPoolExecutor(1)

    async def launch(self, starter: Starter) -> None:
        def start_process() -> None:
            self.process = starter(self.connection)

        await self.connection.open()
        await asyncio.wrap_future(self._thread.submit(start_process))

    async def wait_for_hello(self) -> None:
        """The start-up time counts from here. This returns early if the bot fails."""
        if isinstance(self.process, BridgedProcess):
            self._bridged, self._wording = self.process, LINES_WORDING
            await asyncio.wrap_future(self._thread.submit(self.process.start_bot))
        self._started_at = self._stopwatch.now()
        data = await self.connection.receive_hello()
        if data is None:
            return
        message = parse_message(data)
        if message is None or not message.HasField("hello"):
            self.fail(FaultKind.NO_START, "The bot's first message is not a Hello.")
        elif (version := message.hello.protocol) != PROTOCOL:
            self.fail(FaultKind.NO_START, f"The bot speaks protocol {version}, and this referee {PROTOCOL}.")
        else:
            self.charge_bridge_work(0)
            self.reset_clock()

    def charge_bridge_work(self, microseconds: int) -> None:
        if self._bridged:
            self._bridged.charge(microseconds / 1e6)

    def reset_clock(self) -> None:
        """From now on, all CPU time counts towards the next game."""
        self.clock = GameClock(self._limits, self.cpu_seconds())

    def cpu_seconds(self) -> float:
        return self.process.cpu_seconds() if self.process else 0.0

    def collect_output(self) -> None:
        for _ in range(_MAX_READS):
            if not (self.process and (output := self.process.read_output())):
                break
            self._log.write(output)

    def poll(self) -> None:
        """Collect the bot's output, and fail the session if the bot has died or exceeded a limit."""
        if self.failure or self._started_at is None:
            return
        self.collect_output()
        now, process, limits = self._stopwatch.now(), self.process, self._limits
        if self.connection.has_ended and self._stream_ended_at is None:
            self._stream_ended_at = now
        # This comes first, because the bridge is killed once the bot has exited.
        broken = self._bridged.poll_bridge() if self._bridged else None
        status = process.exit_status() if process else None
        if process and process.out_of_memory():
            self.fail(FaultKind.MEMORY, f"The bot used more than its {limits.memory_mib} MiB of memory.")
        elif broken:
            self.fail(broken.kind, broken.detail)
        elif status is not None and self.clock is None:
            self.fail(FaultKind.NO_START, f"The bot {describe_exit(status)} {self._wording.before_hello}.")
        elif status is not None:
            self.fail(FaultKind.CRASH, f"The bot {describe_exit(status)}.")
        elif self._stream_ended_at is not None and (
            not process or now - self._stream_ended_at > _EXIT_SECONDS
        ):
            self.fail(FaultKind.CRASH, self._wording.stream_ended)
        elif process and self.clock is None and now - self._started_at > limits.startup_seconds:
            self.fail(FaultKind.NO_START, self._wording.no_hello.format(seconds=limits.startup_seconds))
        else:
            self.check_clock(self.cpu_seconds(), 0.0 if self.asked_at is None else now - self.asked_at)

    def check_clock(self, cpu: float, waiting: float) -> None:
        if (
            self.process
            and self.clock
            and (overrun := self.clock.describe_overrun(cpu, waiting, self._wording))
        ):
            self.fail(FaultKind.TIMEOUT, overrun)

    def reject_answer(self, action: str, cause: str) -> None:
        """Lines carry no decision number, so a line bot's second answer is taken for its next one."""
        is_stale = self.last_answered and any(each.text == action for each in self.last_answered.actions)
        self.fail(FaultKind.ILLEGAL, f"{cause} {self._wording.stale_answer_hint if is_stale else ''}".strip())

    def fail(self, kind: FaultKind, detail: str) -> None:
        """Kill the bot and record why. Only the first failure counts."""
        if self.failure:
            return
        if self.process:
            self.process.kill()
            self.collect_output()
        if tail := self._log.dropped_tail:
            detail += f"\nIts log was full. Its last output:\n{tail}"
        self.failure = Failure(kind, detail)
        self.connection.abort()

    async def finish(self) -> None:
        """End the stream, and give the bot a moment to read the last result and exit."""
        self.connection.finish()
        deadline = self._stopwatch.now() + _EXIT_SECONDS
        while self._stopwatch.now() < deadline and not self._has_exited():
            await asyncio.sleep(0.002)
        self.collect_output()

    def _has_exited(self) -> bool:
        return self.process.exit_status() is not None if self.process else self.connection.has_ended

    async def close(self) -> None:
        """The bot's processes are gone when this ends, even if it is cancelled."""
        try:
            with self._thread:
                await asyncio.shield(asyncio.wrap_future(self._thread.submit(self._close_process)))
        finally:
            await self.connection.abort()

    def _close_process(self) -> None:
        if self.process:
            self.process.close()
