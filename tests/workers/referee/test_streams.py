"""The SDK's two ways to its referee: through gRPC's private layer, and through its public API."""

import os
import subprocess
import sys

import pytest

from tests.workers.referee.rig import kinds, play, program, sdk_source

SAY_WHICH = "from hotel_bot import client; self.note(type(client._OPEN_STREAMS[0]).__name__)"
CHANGED_GRPC = """
import types, hotel_bot.streams as streams
core = types.SimpleNamespace(**vars(streams.import_module("grpc._cython.cygrpc")))
streams.import_module = lambda name: core
"""
WITHOUT_A_NAME = CHANGED_GRPC + "del core.ReceiveMessageOperation"
# This one is noticed only once a call has been opened.
WITH_OTHER_ARGUMENTS = CHANGED_GRPC + "core.ReceiveInitialMetadataOperation = lambda flags, more: None"


@pytest.mark.parametrize(
    ("top", "stream"),
    [("", "DirectStream"), (WITHOUT_A_NAME, "PublicStream"), (WITH_OTHER_ARGUMENTS, "PublicStream")],
    ids=["as-installed", "name-gone", "arguments-changed"],
)
def test_a_bot_falls_back_on_the_public_api_only_if_grpc_has_changed(top, stream):
    leaving = f"{top}\nimport atexit; atexit.register(print, 'left')"
    games = play(program(sdk_source(SAY_WHICH, top=leaving, end_game="print('ended')")), deals=2)
    assert kinds(games) == [[], []]
    assert {thought.note for game in games for thought in game.logs[0].thoughts} == {stream}
    assert games[1].logs[0].output.endswith("ended\nleft\n")


@pytest.mark.parametrize("top", ["", WITHOUT_A_NAME], ids=["direct", "public"])
def test_a_bot_says_so_when_no_referee_listens(top, tmp_path):
    env = os.environ | {"HOTEL_REFEREE": f"unix:{tmp_path}/gone"}
    command = [sys.executable, "-c", sdk_source(top=top)]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1
    assert f"The referee at unix:{tmp_path}/gone is not listening: " in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(("top", "collecting"), [("", "True"), ("import gc; gc.disable()", "False")])
def test_the_garbage_collector_is_left_as_the_author_had_it(top, collecting):
    (game,) = play(program(sdk_source("import gc; self.note(gc.isenabled())", top=top)))
    assert game.logs[0].thoughts[0].note == collecting


def test_a_bot_starts_without_asyncio_and_can_still_use_it():
    decide = """
        if self.asked == 1:
            print([name for name in ("asyncio", "grpc.aio", "ssl") if name in sys.modules])
            import asyncio, grpc
            print(asyncio.run(asyncio.sleep(0, "slept")), asyncio.__file__.endswith("__init__.py"))
            print(grpc.aio.Metadata(("key", "value"))["key"], grpc.aio is sys.modules["grpc.aio"])
    """
    (game,) = play(program(sdk_source(decide)))
    assert game.logs[0].thoughts[0].output == "[]\nslept True\nvalue True\n"


def test_a_module_that_the_author_imported_first_is_kept():
    (game,) = play(program(sdk_source("self.note(sys.modules['asyncio'] is asyncio)", top="import asyncio")))
    assert game.logs[0].thoughts[0].note == "True"


def test_a_match_of_house_bots_loads_neither_grpc_nor_protobuf():
    script = """
import sys
from tests.workers.referee.rig import BUILDER, play
assert play(BUILDER, BUILDER)
print([name for name in ("grpc", "google.protobuf") if name in sys.modules])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
