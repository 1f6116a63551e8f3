"""Small bots as source text, and a referee to play them."""

import os
import sys
import textwrap

from hotel_bot.house import HOUSE_BOTS
from hotel_contracts.limits import Limits
from hotel_engine import load_ruleset
from hotel_scoring.seatings import deal_seeds
from hotel_workers.launching import Command
from hotel_workers.referee import InProcess, LocalLauncher, Program, Referee

SEEDS = deal_seeds("5eed", 8)
BUILDER = InProcess("house:builder", HOUSE_BOTS["builder"].make)
GENEROUS_LIMITS = Limits(startup_seconds=120, game_seconds=10)
"""For tests that are not about the clock, on a machine that may be busy."""


def sdk_source(decide="pass", *, top="", end_game="pass"):
    """A bot that runs `decide` before each answer. `self.games` and `self.asked` count from 1."""
    return f"""
import os, sys, time
from hotel_bot import Bot, run
{textwrap.dedent(top)}
class Probe(Bot):
    games = 0

    def start_game(self, state):
        self.games += 1
        self.asked = 0

    def decide(self, state):
        self.asked += 1
{textwrap.indent(textwrap.dedent(decide), " " * 8)}
        return state.legal_actions()[0]

    def end_game(self, state):
{textwrap.indent(textwrap.dedent(end_game), " " * 8)}

run(Probe)
"""


def raw_source(script):
    """A bot with no SDK: `send(bytes)` writes to its stream, and `decision()` waits for the next decision."""
    return f"""
import os, queue, sys, time, grpc
from hotel_proto.v1 import referee_pb2 as pb
HELLO = pb.BotMessage(hello=pb.Hello(protocol=1)).SerializeToString()
def dial():
    options = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]
    channel, outbox = grpc.insecure_channel(os.environ["HOTEL_REFEREE"], options), queue.SimpleQueue()
    play = channel.stream_stream("/hotel.v1.Referee/Play", response_deserializer=pb.RefereeMessage.FromString)
    return channel, outbox.put, play(iter(outbox.get, None))
channel, send, stream = dial()
def decision():
    return next((message.decision for message in stream if message.HasField("decision")), None) or sys.exit()
def answer(number, action):
    send(pb.BotMessage(answer=pb.Answer(decision=number, action=action)).SerializeToString())
{textwrap.dedent(script)}
"""


def program(source, name="probe"):
    def install(folder):
        (folder / "bot.py").write_text(source)
        return Command((sys.executable, "bot.py"), folder, {"PYTHONUNBUFFERED": "1"})

    return Program(name, install)


def play(*entrants, deals=1, limits=GENEROUS_LIMITS, launcher=None, ruleset="classic"):
    """The games of one sitting. The builder is added to a lone entrant."""
    games = []
    referee = Referee(launcher or LocalLauncher(), limits, load_ruleset(ruleset), games.append)
    referee.play_sitting([*entrants, BUILDER] if len(entrants) == 1 else entrants, SEEDS[:deals])
    for game in games:
        game.replay.verify()
    return games


def fault_kinds(games):
    """Each game's faults."""
    return [[fault.kind.value for fault in game.faults] for game in games]


def count_open_files():
    return len(os.listdir("/proc/self/fd"))  # noqa: PTH208
