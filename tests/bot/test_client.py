"""A Python bot's end of the stream."""

import os
import subprocess
import sys

import pytest

from tests.workers.referee.helpers import fault_kinds, play, program, sdk_source


def test_a_bot_exits_normally_and_quietly_after_its_last_game():
    source = sdk_source(top="import atexit; atexit.register(print, 'exit')", end_game="print('ended')")
    games = play(program(source + "print('returned')"), deals=2)
    assert fault_kinds(games) == [[], []]
    assert "".join(game.logs[0].output for game in games) == "ended\nended\nreturned\nexit\n"


def test_a_bot_says_so_when_no_referee_listens(tmp_path):
    env = os.environ | {"HOTEL_REFEREE": f"unix:{tmp_path}/gone"}
    command = [sys.executable, "-c", sdk_source()]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1
    assert f"The referee at unix:{tmp_path}/gone is not listening: " in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(("top", "collecting"), [("", "True"), ("import gc; gc.disable()", "False")])
def test_the_garbage_collector_is_left_as_the_author_had_it(top, collecting):
    (game,) = play(program(sdk_source("import gc; self.note(gc.isenabled())", top=top)))
    assert game.logs[0].thoughts[0].note == collecting


def test_a_bot_decides_in_the_main_thread_and_can_run_an_event_loop():
    decide = """
        self.note((threading.current_thread().name, asyncio.run(asyncio.sleep(0, "slept"))))
    """
    (game,) = play(program(sdk_source(decide, top="import asyncio, threading")))
    assert game.logs[0].thoughts[0].note == "('MainThread', 'slept')"


def test_a_bot_can_be_run_from_inside_an_event_loop_as_in_a_notebook():
    start = "import asyncio\nasync def cell(): run(Probe)\nasyncio.run(cell())"
    assert fault_kinds(play(program(sdk_source().replace("run(Probe)", start)))) == [[]]


def test_a_crash_logs_only_the_bots_own_traceback():
    (game,) = play(program(sdk_source("raise KeyError('oops')")))
    assert game.logs[0].output.count("Traceback") == 1
    assert game.logs[0].output.endswith("KeyError: 'oops'\n")


def test_a_bot_that_forks_gets_no_noise_in_its_log():
    top = "import multiprocessing; del os.environ['GRPC_VERBOSITY'], os.environ['GRPC_ENABLE_FORK_SUPPORT']"
    decide = """
        if self.asked == 2:
            with multiprocessing.get_context("fork").Pool(1) as pool:
                print(pool.map(abs, [-1]))
    """
    (game,) = play(program(sdk_source(decide, top=top)))
    assert (game.faults, game.logs[0].output) == ([], "[1]\n")


def test_a_bot_imports_only_what_a_sandbox_provides():
    decide = "self.note(sorted({name.split('.')[0] for name in sys.modules if name.startswith('hotel')}))"
    (game,) = play(program(sdk_source(decide, top="import hotel_bot.house, hotel_bot.rl")))
    assert game.logs[0].thoughts[0].note == "['hotel_bot', 'hotel_engine', 'hotel_proto']"


def test_a_match_of_house_bots_loads_neither_grpc_nor_protobuf():
    script = """
import sys
from tests.workers.referee.helpers import BUILDER, play
assert play(BUILDER, BUILDER)
print([name for name in ("grpc", "google.protobuf") if name in sys.modules])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
