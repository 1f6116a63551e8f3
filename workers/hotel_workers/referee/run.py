"""One life of a bot's process, from its start to its failure or the end of the sitting."""

import asyncio
import signal
from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

from hotel_contracts.limits import Limits
from hotel_engine import FaultKind
from hotel_proto import MAX_BOT_MESSAGE_BYTES, PROTOCOL
from hotel_workers.launching import BotProcess
from hotel_workers.referee.clock import GameClock, Stopwatch
from hotel_workers.referee.connection import Connection, read_message
from hotel_workers.referee.journal import Journal

_EXIT_SECONDS: Final = 2.0
"""How long a bot whose stream has ended is given to exit, so that its status and last output are known."""
_READS_AT_ONCE: Final = 64

NOT_A_MESSAGE: Final = f"The bot sent what is not a BotMessage of at most {MAX_BOT_MESSAGE_BYTES >> 10} KiB."


@dataclass(frozen=True)
class Failure:
    kind: FaultKind
    detail: str


class Run:
    def __init__(
        self, connection: Connection, limits: Limits, stopwatch: Stopwatch, journal: Journal
    ) -> None:
        self.connection = connection
        self.process: BotProcess | None = None
        """None for a bot that was started by hand, which has no limits."""
        self.clock: GameClock | None = None
        """None until the hello."""
        self.asked_at: float | None = None
        self.decisions = 0
        self.games = 0
        self.failure: Failure | None = None
        self._limits = limits
        self._stopwatch = stopwatch
        self._journal = journal
        self._started_at = stopwatch.now()
        self._ended_at: float | None = None

    async def greet(self, start: Callable[[Connection], BotProcess | None]) -> None:
        """Start the bot and wait for its hello, or its failure."""
        await self.connection.open()
        self.process = start(self.connection)
        self._started_at = self._stopwatch.now()
        data = await self.connection.hello()
        if data is None:
            return
        message = read_message(data)
        if message is None or not message.HasField("hello"):
            self.fail(FaultKind.NO_START, "The bot's first message is not a Hello.")
        elif message.hello.protocol != PROTOCOL:
            spoken = message.hello.protocol
            self.fail(FaultKind.NO_START, f"The bot speaks protocol {spoken}, and this referee {PROTOCOL}.")
        else:
            self.reset_clock()

    def reset_clock(self) -> None:
        """From here, all CPU time counts towards the next game."""
        self.clock = GameClock(self._limits, self.cpu_seconds())

    def cpu_seconds(self) -> float:
        return self.process.cpu_seconds() if self.process else 0.0

    def drain(self) -> None:
        for _ in range(_READS_AT_ONCE):
            if not (self.process and (output := self.process.read_output())):
                break
            self._journal.write(output)

    def watch(self) -> None:
        """Collect its output, and end it if it has died or broken a limit."""
        if self.failure:
            return
        self.drain()
        now, process = self._stopwatch.now(), self.process
        if self.connection.has_ended() and self._ended_at is None:
            self._ended_at = now
        status = process.exit_status() if process else None
        if process and process.out_of_memory():
            self.fail(
                FaultKind.MEMORY, f"The bot used more than its {self._limits.memory_mib} MiB of memory."
            )
        elif status is not None and self.clock is None:
            self.fail(FaultKind.NO_START, f"The bot {_ending(status)} before it said hello to the referee.")
        elif status is not None:
            self.fail(FaultKind.CRASH, f"The bot {_ending(status)}.")
        elif self._ended_at is not None and (not process or now - self._ended_at > _EXIT_SECONDS):
            self.fail(FaultKind.CRASH, "The bot's stream ended. It closed it, or broke gRPC's rules on it.")
        elif process and self.clock is None and now - self._started_at > self._limits.startup_seconds:
            self.fail(FaultKind.NO_START, f"The bot did not say hello in {self._limits.startup_seconds:g} s.")
        else:
            self.check_clock(self.cpu_seconds(), 0.0 if self.asked_at is None else now - self.asked_at)

    def check_clock(self, cpu: float, waiting: float) -> None:
        if self.process and self.clock and (overrun := self.clock.overrun(cpu, waiting)):
            self.fail(FaultKind.TIMEOUT, overrun)

    def fail(self, kind: FaultKind, detail: str) -> None:
        if self.failure:
            return
        if self.process:
            self.process.kill()
            self.drain()
        if last_words := self._journal.last_words:
            detail += f"\nIts log was full. Its last output:\n{last_words}"
        self.failure = Failure(kind, detail)
        self.connection.hang_up()

    async def let_finish(self) -> None:
        """End the stream, and give the bot a moment to hear the last result and leave."""
        self.connection.hang_up()
        deadline = self._stopwatch.now() + _EXIT_SECONDS
        while self._stopwatch.now() < deadline and not self._has_left():
            await asyncio.sleep(0.002)
        self.drain()

    def _has_left(self) -> bool:
        ended = self.connection.has_ended()
        return self.process.exit_status() is not None if self.process else ended

    async def close(self) -> None:
        try:
            if self.process:
                self.process.close()
        finally:
            await self.connection.close()


def _ending(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    name = next((known.name for known in signal.Signals if known == -status), -status)
    return f"was ended by signal {name}"
