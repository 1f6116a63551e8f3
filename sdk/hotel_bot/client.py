"""A Python bot's end of the protocol."""

import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from queue import SimpleQueue
from random import Random
from typing import Final

import grpc

from hotel_bot.bot import Bot, Game, create_bot
from hotel_engine import Action, State, parse_step
from hotel_proto import ADDRESS_VARIABLE, MAX_NOTE_LENGTH, METHOD, PROTOCOL, SECRET_VARIABLE, SERVICE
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
    if not address:
        sys.exit(f"A bot is started by a referee. Try: hotel play {sys.argv[0]} house:builder")
    bot = create_bot(make_bot)
    if tuple(map(int, grpc.__version__.split(".")[:2])) <= _LAST_GRPC_WITH_SWITCH:
        # With this switch, the thread that waits for a message reads the socket itself.
        os.environ.setdefault("GRPC_EXPERIMENTS", "-event_engine_client")
    outbox: SimpleQueue[pb.BotMessage | None] = SimpleQueue()
    outbox.put(pb.BotMessage(hello=pb.Hello(protocol=PROTOCOL, secret=os.environ.get(SECRET_VARIABLE, ""))))
    # The blocking API is as fast as grpc.aio here, and leaves the bot free to run an event loop of its own.
    channel = grpc.insecure_channel(address, _CHANNEL_OPTIONS)
    call = channel.stream_stream(
        f"/{SERVICE}/{METHOD}", pb.BotMessage.SerializeToString, pb.RefereeMessage.FromString
    )
    # If the bot raises, the stream stays open until the exit, so the referee gets the whole traceback.
    try:
        for answer in _answer_decisions(bot, call(iter(outbox.get, None))):
            outbox.put(pb.BotMessage(answer=answer))
    except grpc.RpcError as error:
        sys.exit(f"The referee at {address} is not listening: {error.details()}")
    outbox.put(None)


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
