"""A Python bot's end of the protocol."""

import asyncio
import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from random import Random
from typing import Final

# gRPC's fork handlers cannot run while a stream is open, and would say so in the log of a bot that forks.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")

import grpc

from hotel_bot.bot import Bot, Game, create_bot
from hotel_engine import Action, State, parse_step
from hotel_proto import (
    ADDRESS_VARIABLE,
    MAX_NOTE_LENGTH,
    METHOD,
    PROTOCOL,
    PROTOCOL_VARIABLE,
    SECRET_VARIABLE,
    SERVICE,
)
from hotel_proto.rulesets import decode_ruleset
from hotel_proto.v1 import referee_pb2 as pb

_CHANNEL_OPTIONS: Final = (
    ("grpc.enable_http_proxy", 0),
    ("grpc.enable_retries", 0),
    ("grpc.enable_channelz", 0),
    ("grpc.http2.bdp_probe", 0),
)
_LAST_GRPC_WITH_SWITCH: Final = (1, 86)
"""The newest grpcio known to have the switch below. One without it would complain in every bot's log."""


def play(make_bot: Callable[[], Bot]) -> None:
    """Connect to the referee, and answer its decisions until it ends the stream."""
    address = os.environ.get(ADDRESS_VARIABLE)
    if os.environ.get(PROTOCOL_VARIABLE) == "lines":
        sys.exit(
            'hotel_bot.run speaks gRPC, and this bot is set to use lines. In bot.toml: protocol = "grpc"'
        )
    if not address:
        from hotel_contracts.shell import format_command  # A sandbox lacks it, but always gives an address.

        command = format_command("hotel", "play", sys.argv[0], "house:builder")
        sys.exit(f"A bot is started by a referee. Try: {command}")
    _configure_grpc()
    if _has_running_loop():
        # This happens in a notebook. A thread can run only one event loop.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(play, make_bot).result()
        return
    exchange(address, partial(_answer_decisions, create_bot(make_bot)))


def exchange(address: str, respond: Callable[[Iterable[pb.RefereeMessage]], Iterable[pb.Answer]]) -> None:
    """Say hello, pass the referee's messages to `respond`, and send each answer that it yields."""
    _configure_grpc()
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        stream = _Stream(runner.get_loop(), address)
        for answer in respond(iter(stream.receive, None)):
            stream.unsent = pb.BotMessage(answer=answer)


def _configure_grpc() -> None:
    """This has an effect only before gRPC's first use, which may be in a bot's own `__init__`."""
    if tuple(map(int, grpc.__version__.split(".")[:2])) <= _LAST_GRPC_WITH_SWITCH:
        # With this switch, the thread that waits for a message reads the socket itself.
        os.environ.setdefault("GRPC_EXPERIMENTS", "-event_engine_client")


def _has_running_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


class _Stream:
    """A blocking stream over grpc.aio, which wakes fewer threads for a message than gRPC's blocking API.

    The event loop is stopped while the bot's code runs, so the bot is free to run a loop of its own.
    """

    def __init__(self, loop: asyncio.AbstractEventLoop, address: str) -> None:
        hello = pb.Hello(protocol=PROTOCOL, secret=os.environ.get(SECRET_VARIABLE, ""))
        self.unsent: pb.BotMessage | None = pb.BotMessage(hello=hello)
        self._loop = loop
        self._address = address
        self._received: pb.RefereeMessage | None = None
        self._task = loop.create_task(self._exchange_messages())
        self._task.add_done_callback(lambda task: None if task.cancelled() else loop.stop())

    def receive(self) -> pb.RefereeMessage | None:
        """Send `unsent`, if it is set, and wait for the next message. Return None if the stream ends."""
        self._loop.run_forever()
        if not self._task.done():
            return self._received
        if error := self._task.result():
            sys.exit(f"The referee at {self._address} is not listening: {error}")
        return None

    async def _exchange_messages(self) -> str:
        """Return gRPC's error message, or an empty string if the stream ends normally."""
        async with grpc.aio.insecure_channel(self._address, _CHANNEL_OPTIONS) as channel:
            call = channel.stream_stream(
                f"/{SERVICE}/{METHOD}", pb.BotMessage.SerializeToString, pb.RefereeMessage.FromString
            )()
            # A write to a stream that has ended raises InvalidStateError.
            with suppress(grpc.aio.AioRpcError, asyncio.InvalidStateError):
                while True:
                    if message := self.unsent:
                        self.unsent = None
                        await call.write(message)
                    if not isinstance(received := await call.read(), pb.RefereeMessage):
                        break
                    self._received = received
                    self._loop.stop()
                    await asyncio.sleep(0)  # The loop stops here, and the next `receive` resumes it.
            code = await call.code()
            return "" if code is grpc.StatusCode.OK else await call.details() or code.name


def _answer_decisions(bot: Bot, messages: Iterable[pb.RefereeMessage]) -> Iterator[pb.Answer]:
    games = 0
    for message in messages:
        kind = message.WhichOneof("kind")
        if kind == "game_start":
            start = message.game_start
            games += 1
            # Applying the steps to one state is faster than decoding the position in each message.
            state = State(decode_ruleset(start.ruleset), start.seats)
            game = bot.game = Game(start.seat, Random(games * start.seats + start.seat))
            bot.start_game(state.copy())
        elif kind == "decision":
            decision = message.decision
            clock = decision.clock
            game._set_clock(clock.cpu_seconds_left if decision.HasField("clock") else math.inf)
            game.seconds_per_decision = clock.cpu_seconds_per_decision
            _apply_steps(game, state, decision.steps)
            action = bot.decide(state.copy())
            # Even a nonsensical answer is sent, because the referee explains what is wrong with it.
            text = str(action) if isinstance(action, Action | str) else repr(action)
            note, game._note = game._note, ""
            yield pb.Answer(decision=decision.number, action=_sanitize(text), note=_sanitize(note))
        elif kind == "game_end":
            _apply_steps(game, state, message.game_end.steps)
            bot.end_game(state)


def _apply_steps(game: Game, state: State, steps: Iterable[str]) -> None:
    for text in steps:
        step = parse_step(text)
        state.apply(step.what)
        game.steps.append(step)


def _sanitize(text: str) -> str:
    """Truncate the text, and replace lone surrogates, which protobuf refuses."""
    return text[:MAX_NOTE_LENGTH].encode(errors="replace").decode()
