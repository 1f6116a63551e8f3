"""Passes the referee's decisions to a bot as lines, and the bot's answers back."""

import os
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Final

from hotel_bot.bridge import FREE_RELAY_SECONDS, STARTED, UNREAD_STATUS
from hotel_bot.bridge.commands import EngineCommands
from hotel_bot.bridge.pipes import BotInput, BotOutput, UnreadError, write_log
from hotel_bot.bridge.text import PositionWriter, format_game_start
from hotel_bot.client import exchange
from hotel_engine import HotelError, State, parse_step
from hotel_proto import ADDRESS_VARIABLE, MAX_NOTE_LENGTH
from hotel_proto.rulesets import decode_ruleset
from hotel_proto.v1 import referee_pb2 as pb

_WITHOUT_REPLY: Final = (b"@play", b"@note", b"@ready")
_LAST_WRITE_SECONDS: Final = 0.1


def relay() -> int:
    """Serve the bot until it or the referee has gone, and return the exit status."""
    bot = _LineBot(BotOutput(0), BotInput(1))
    write_log(STARTED)
    try:
        with suppress(EOFError):
            bot.wait_until_ready()
            exchange(os.environ[ADDRESS_VARIABLE], bot.answer_decisions)
            bot.finish()
    except UnreadError:
        return UNREAD_STATUS
    return 0


class _LineBot:
    def __init__(self, output: BotOutput, bot_input: BotInput) -> None:
        self._output = output
        self._input = bot_input
        self._commands: deque[bytes] = deque()

    def wait_until_ready(self) -> None:
        while True:
            while not self._commands:
                self._commands += self._output.read_commands()
            if self._commands.popleft().split()[0] == b"@ready":
                return
            self._input.write(_report_error("The first command must be @ready."))

    def answer_decisions(self, messages: Iterable[pb.RefereeMessage]) -> Iterator[pb.Answer]:
        games = 0
        for message in messages:
            kind = message.WhichOneof("kind")
            if kind == "game_start":
                start = message.game_start
                games += 1
                state = State(decode_ruleset(start.ruleset), start.seats)
                writer = PositionWriter(state.ruleset)
                engine = EngineCommands(state, writer, games * start.seats + start.seat)
                self._input.write(format_game_start(state.ruleset, start.seat, start.seats))
            elif kind == "decision":
                decision = message.decision
                steps = _apply_steps(state, decision.steps)
                self._input.write(f"{steps}{writer.format(state)}{_format_clock(decision)}go\n")
                yield self._wait_for_answer(decision.number, engine)
            elif kind == "game_end":
                steps = _apply_steps(state, message.game_end.steps)
                self._input.write(f"{steps}{writer.format(state)}end\n")

    def _wait_for_answer(self, number: int, engine: EngineCommands) -> pb.Answer:
        """Run the bot's commands up to its `@play`, and say what they cost."""
        started_at = time.process_time() - engine.loading_seconds
        commands, replies = self._commands, list[str]()
        free_seconds, note, action = FREE_RELAY_SECONDS, "", None
        while action is None:
            if not commands:
                commands += self._output.read_commands()
            while commands and action is None:
                line = commands.popleft()
                if not line.startswith(_WITHOUT_REPLY) or (name := line.split()[0]) not in _WITHOUT_REPLY:
                    free_seconds = 0.0
                    try:
                        replies.append(engine.run(line))
                    except HotelError as error:
                        replies.append(_report_error(str(error)))
                elif name == b"@play":
                    action = _decode_argument(line)
                elif name == b"@note":
                    note = _decode_argument(line)
            if replies:
                self._input.write("".join(replies))
                replies.clear()
        seconds = time.process_time() - engine.loading_seconds - started_at - free_seconds
        return pb.Answer(
            decision=number, action=action, note=note, bridge_microseconds=max(0, int(seconds * 1e6))
        )

    def finish(self) -> None:
        """Deliver the last lines. Once the bridge has exited, the referee reads the bot's output itself."""
        if not self._input.wait_until_written(_LAST_WRITE_SECONDS):
            threading.Thread(target=self._output.discard_commands, daemon=True).start()
            self._input.wait_until_written()


def _apply_steps(state: State, steps: Iterable[str]) -> str:
    """Return their lines."""
    lines = []
    for text in steps:
        state.apply(parse_step(text).what)
        lines.append(f"step {text}\n")
    return "".join(lines)


def _format_clock(decision: pb.Decision) -> str:
    if not decision.HasField("clock"):
        return ""
    clock = decision.clock
    cpu = f"{clock.cpu_seconds_left:.6f} {clock.cpu_seconds_per_decision:.6f}"
    return f"clock {cpu} {clock.wall_seconds_left:.6f}\n"


def _decode_argument(line: bytes) -> str:
    """Return what follows `@play` or `@note`."""
    return line[5:].strip().decode(errors="replace")[:MAX_NOTE_LENGTH]


def _report_error(text: str) -> str:
    """Copy an error to the log, and return its reply."""
    reply = f"error {text}\n"
    write_log(f"[bridge] {reply}".encode())
    return reply
