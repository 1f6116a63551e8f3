"""The clock and the limits, in the real sandbox. Each bot is far inside its allowance, or far outside."""

import pytest
from msgspec.structs import replace

from hotel_contracts.limits import Limits
from hotel_contracts.packages import pack
from hotel_workers.referee import clock
from hotel_workers.referee.entrants import packaged_entrant
from hotel_workers.sandbox import Sandbox
from tests.workers.referee.helpers import fault_kinds, play, sdk_source

LIMITS = Limits(startup_seconds=120, game_seconds=0.5, wall_slack_seconds=120)
BURN = """
import threading
def burn(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        pass
"""


@pytest.fixture(scope="module")
def sandbox():
    return Sandbox.open()


@pytest.fixture
def table(sandbox, tmp_path):
    def play_sources(*sources, deals=1, **limits):
        entrants = []
        for seat, source in enumerate(sources):
            (tmp_path / "bot.py").write_text(source)
            package = pack(tmp_path / "bot.py", tmp_path / f"{seat}.zip", LIMITS)
            entrants.append(packaged_entrant(f"bot {seat}", package, sandboxed=True))
        return play(*entrants, deals=deals, limits=replace(LIMITS, **limits), launcher=sandbox)

    return play_sources


def test_start_up_is_off_the_clock(table):
    assert fault_kinds(table(sdk_source(top=BURN + "burn(1)"))) == [[]]


def test_a_bot_that_never_answers_is_stopped_by_its_cpu_time(table):
    (game,) = table(sdk_source("while True: pass"))
    assert fault_kinds([game]) == [["timeout"]]
    assert "had 0.51 s" in game.faults[0].detail
    assert game.logs[0].thoughts[0].cpu_ms >= 500


def test_a_sleeper_is_stopped_by_the_wall_clock(table):
    (game,) = table(sdk_source("time.sleep(600)"), wall_factor=1, wall_slack_seconds=0.2)
    assert fault_kinds([game]) == [["timeout"]]
    assert "asleep" in game.faults[0].detail


def test_waiting_costs_no_cpu_time(table):
    assert fault_kinds(table(sdk_source("if self.asked == 1: time.sleep(1)"))) == [[]]


def test_the_allowance_is_for_one_game_and_adds_up_over_its_decisions(table):
    assert fault_kinds(table(sdk_source("if self.asked == 1: burn(0.25)", top=BURN), deals=3)) == [[]] * 3
    assert fault_kinds(table(sdk_source("burn(0.25)", top=BURN))) == [["timeout"]]


@pytest.mark.parametrize(
    "burner",
    [
        "threading.Thread(target=burn, args=[600], daemon=True).start()",
        "import subprocess; subprocess.Popen([sys.executable, '-c', 'while True: pass'])",
    ],
    ids=["thread", "process"],
)
def test_cpu_burnt_on_an_opponents_turn_is_charged_to_the_burner(table, burner):
    slow = sdk_source("if self.asked < 8: time.sleep(0.5)")
    (game,) = table(sdk_source(f"if self.asked == 1: {burner}", top=BURN), slow, game_seconds=0.15)
    assert [fault.seat for fault in game.faults] == [0]
    assert game.faults[0].kind in ("timeout", "crash")  # Without cgroups, no process can be started at all.


def test_a_bot_is_told_its_time_and_its_output_is_filed_by_decision(table):
    (game,) = table(sdk_source("print(self.asked, self.game.seconds_left(), self.game.seconds_per_decision)"))
    for number, thought in enumerate(game.logs[0].thoughts, 1):
        asked, left, added = map(float, thought.output.split())
        assert (asked, added) == (number, 0.01)
        assert 0.2 < left <= 0.5 + 0.01 * number


def test_a_bot_that_takes_too_much_memory_has_a_memory_fault(table):
    (game,) = table(sdk_source("self.hoard = b'x' * 300_000_000"), memory_mib=128, game_seconds=20)
    assert fault_kinds([game]) == [["memory"]]


def test_one_endless_line_of_output_is_only_a_timeout(table):
    (game,) = table(sdk_source("while True: sys.stdout.write('x' * 4096)"), game_seconds=0.2)
    assert fault_kinds([game]) == [["timeout"]]
    assert 1024 * 1024 <= len(game.logs[0].output) < 1024 * 1024 + 100


def test_time_for_which_the_referee_was_suspended_is_not_counted(monkeypatch):
    readings = iter([100.0, 100.1, 700.0, 700.1])
    monkeypatch.setattr(clock, "time", type("Time", (), {"monotonic": lambda: next(readings)}))
    stopwatch = clock.Stopwatch()
    assert [round(stopwatch.now(), 2) for _ in range(3)] == [0.1, 0.35, 0.45]
