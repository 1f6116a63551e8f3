"""A Python bot's end of the protocol."""

import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from random import Random

from hotel_bot.bot import Bot, Game, made_by
from hotel_bot.streams import BrokenStreamError, Stream, dial
from hotel_engine import Action, State, parse_step
from hotel_proto import ADDRESS_VARIABLE, MAX_NOTE_LETTERS, PROTOCOL, SECRET_VARIABLE
from hotel_proto.rulesets import ruleset_of
from hotel_proto.v1 import referee_pb2 as pb

_OPEN_STREAMS: list[Stream] = []


def serve(make_bot: Callable[[], Bot]) -> None:
    address = os.environ.get(ADDRESS_VARIABLE)
    if not address:
        sys.exit(f"A bot is started by a referee. Try: hotel play {sys.argv[0]} house:builder")
    bot = made_by(make_bot)
    stream = dial(address)
    # The stream is left for the exit to close: the referee stops listening to a bot whose stream has ended,
    # and would miss the traceback of an exception that is still on its way up.
    _OPEN_STREAMS.append(stream)
    hello = pb.Hello(protocol=PROTOCOL, secret=os.environ.get(SECRET_VARIABLE, ""))
    unsent = [pb.BotMessage(hello=hello).SerializeToString()]
    for answer in answers(bot, _until_closed(stream, unsent)):
        unsent.append(pb.BotMessage(answer=answer).SerializeToString())


def _until_closed(stream: Stream, unsent: list[bytes]) -> Iterator[pb.RefereeMessage]:
    try:
        while (data := stream.exchange(unsent.pop() if unsent else None)) is not None:
            yield pb.RefereeMessage.FromString(data)
    except BrokenStreamError as error:
        sys.exit(f"The referee at {os.environ[ADDRESS_VARIABLE]} is not listening: {error}")


def answers(bot: Bot, messages: Iterable[pb.RefereeMessage]) -> Iterator[pb.Answer]:
    """The bot's answer to each decision among the referee's messages."""
    games = 0
    for message in messages:
        kind = message.WhichOneof("kind")
        if kind == "game_start":
            start = message.game_start
            games += 1
            # Following the steps is quicker than reading the position from each message.
            state = State(ruleset_of(start.ruleset), start.seats)
            game = bot.game = Game(start.seat, Random(games * start.seats + start.seat))
            bot.start_game(state.copy())
        elif kind == "decision":
            decision = message.decision
            clock = decision.clock
            game._wind_clock(clock.cpu_seconds_left if decision.HasField("clock") else math.inf)
            game.seconds_per_decision = clock.cpu_seconds_per_decision
            _follow(game, state, decision.steps)
            action = _notation(bot.decide(state.copy()))
            yield pb.Answer(decision=decision.number, action=action, note=_sendable(game._take_note()))
        elif kind == "game_end":
            _follow(game, state, message.game_end.steps)
            bot.end_game(state)


def _follow(game: Game, state: State, steps: Iterable[str]) -> None:
    for text in steps:
        step = parse_step(text)
        state.apply(step.what)
        game.steps.append(step)


def _notation(action: object) -> str:
    """Whatever `decide` returned goes to the referee, which says what is wrong with it."""
    return _sendable(str(action) if isinstance(action, Action | str) else repr(action))


def _sendable(text: str) -> str:
    return text[:MAX_NOTE_LETTERS].encode(errors="replace").decode()
