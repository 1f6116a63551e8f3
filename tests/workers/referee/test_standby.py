"""A sandboxed Python bot's interpreter starts one sitting early, and its own code does not."""

import time
from types import SimpleNamespace

import pytest

from hotel_contracts.packages import pack
from hotel_engine import load_ruleset
from hotel_workers.referee import Referee
from hotel_workers.referee.entrants import packaged_entrant
from hotel_workers.sandbox import Sandbox
from tests.workers.referee.helpers import BUILDER, GENEROUS_LIMITS, SEEDS, fault_kinds, sdk_source


@pytest.fixture(scope="module")
def sandbox():
    return Sandbox.open()


@pytest.fixture
def play_match(sandbox, tmp_path):
    def play(files, start=sandbox.start, on_game=None, deals=2):
        (tmp_path / "bot").mkdir()
        for name, text in files.items():
            (tmp_path / "bot" / name).write_text(text)
        package, games = pack(tmp_path / "bot", tmp_path / "bot.zip", GENEROUS_LIMITS), []
        launcher = SimpleNamespace(sandboxed=True, start=start)
        referee = Referee(launcher, GENEROUS_LIMITS, load_ruleset("classic"), on_game or games.append)
        referee.play_match([packaged_entrant("bot", package, sandboxed=True), BUILDER], SEEDS[:deals])
        return games

    return play


def test_no_bot_code_runs_until_the_previous_sittings_sandboxes_are_gone(sandbox, play_match):
    """Bots of two sittings that overlapped could pass on the dice."""
    started_at, gone_at = [], []

    def start(*arguments):
        started_at.append(time.time())
        process = sandbox.start(*arguments)
        close = process.close

        def close_slowly():
            time.sleep(2)
            close()
            gone_at.append(time.time())

        process.close = close_slowly
        return process

    stamp = "import time; print(time.time())\n"
    # The thread keeps the bot alive after its last game, until it is killed.
    linger = "import threading; threading.Thread(target=time.sleep, args=[600]).start()"
    # Python or the SDK would import these early if the bot's folder were on the path.
    decoys = dict.fromkeys(["sitecustomize.py", "usercustomize.py", "grpc_tools.py"], stamp)
    games = play_match({"bot.py": stamp + sdk_source(top=linger), **decoys}, start)
    assert fault_kinds(games) == [[]] * 4
    first_code_ran_at = min(map(float, games[2].logs[1].output.split()))
    assert started_at[1] < gone_at[0] < first_code_ran_at


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {"bot.py": "print(__name__, __file__, sys.argv, sys.path, sys.modules['__main__'].__file__)"},
            "__main__ /bot/bot.py ['bot.py'] ['/bot', ",
        ),
        ({"bot.py": "import helper", "helper.py": "1 / 0"}, "ZeroDivisionError"),
        ({"bot.py": "sys.exit('given up')"}, "given up"),
        ({"bot.py": "import calendar", "calendar.py": "print('own calendar')"}, "own calendar"),
    ],
    ids=["globals", "traceback", "exit", "shadowed-module"],
)
def test_a_preloaded_bot_runs_as_it_does_under_plain_python(play_match, files, expected):
    plain, preloaded = play_match({**files, "bot.py": sdk_source(top=files["bot.py"])}, deals=1)
    assert expected in plain.logs[0].output
    assert preloaded.logs[1].output == plain.logs[0].output
    assert [fault.detail for fault in preloaded.faults] == [fault.detail for fault in plain.faults]


def test_a_preloaded_bot_is_restarted_after_a_fault(play_match):
    games = play_match({"bot.py": sdk_source("if self.games == 1 and self.asked == 2: 1 / 0")})
    assert fault_kinds(games) == [["crash"]] * 4


def test_an_error_in_one_sitting_also_removes_the_next_sittings_sandboxes(sandbox, play_match):
    processes = []

    def start(*arguments):
        processes.append(sandbox.start(*arguments))
        return processes[-1]

    def fail_once_both_exist(game):
        if len(processes) == 2:
            raise KeyError("stop")

    with pytest.raises(KeyError, match="stop"):
        play_match({"bot.py": sdk_source("time.sleep(0.02)")}, start, fail_once_both_exist, deals=8)
    assert [process.exit_status() is not None for process in processes] == [True, True]
