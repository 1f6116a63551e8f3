"""Matches between bots that behave."""

import os
import signal
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from hotel_bot.house import HOUSE_BOTS
from hotel_engine import Roll, load_ruleset
from hotel_workers.launching import Command, LaunchError
from hotel_workers.referee import InProcess, LocalLauncher, Program, Referee
from tests.workers.referee.helpers import (
    BUILDER,
    GENEROUS_LIMITS,
    SEEDS,
    count_open_files,
    fault_kinds,
    play,
    program,
    sdk_source,
)

RANDOM = InProcess("house:random", HOUSE_BOTS["random"].make)


def match(entrants, deals):
    games = []
    Referee(LocalLauncher(), GENEROUS_LIMITS, load_ruleset("classic"), games.append).play_match(
        entrants, SEEDS[:deals]
    )
    return games


def test_every_entrant_plays_every_deal_from_every_seat():
    entrants = [InProcess(name, bot.make) for name, bot in list(HOUSE_BOTS.items())[:3]]
    games = match(entrants, deals=2)
    sat = {(game.replay.seed, seat, name) for game in games for seat, name in enumerate(game.replay.players)}
    assert len(games) == 6
    assert sat == {(seed, seat, e.name) for seed in SEEDS[:2] for seat in range(3) for e in entrants}


def test_a_seat_has_the_same_drives_whoever_sits_there():
    def drives(game):
        rolls = (step for step in game.replay.steps if step.seat == 0 and isinstance(step.what, Roll))
        return [step.what.face for step in rolls if step.what.die == "move"][:8]

    first, second = match([BUILDER, RANDOM], deals=1)
    assert first.replay.steps != second.replay.steps
    assert drives(first) == drives(second)


@pytest.mark.parametrize("ruleset", ["classic", "le-grand", "eyes-open"])
def test_a_bot_over_grpc_plays_as_it_does_in_process(ruleset):
    source = "from hotel_bot import run\nfrom hotel_bot.house import Builder\nrun(Builder)"
    remote = play(program(source), RANDOM, BUILDER, deals=3, ruleset=ruleset)
    local = play(BUILDER, RANDOM, BUILDER, deals=3, ruleset=ruleset)
    assert fault_kinds(remote) == [[], [], []]
    assert [game.replay.steps for game in remote] == [game.replay.steps for game in local]


def test_a_bot_remembers_nothing_of_the_last_sitting():
    top = "print('marked' if os.path.exists('mark') else 'fresh'); open('mark', 'w').close()"
    games = match([program(sdk_source(top=top)), BUILDER], deals=2)
    assert [game.logs[game.sitting].output for game in games] == ["fresh\n", "", "fresh\n", ""]


def test_a_bot_whose_start_is_interrupted_is_not_left_running():
    started = []

    def start(*arguments):
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.3)
        started.append(LocalLauncher().start(*arguments))
        return started[-1]

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            play(
                program("import time; time.sleep(600)"),
                launcher=SimpleNamespace(sandboxed=False, start=start),
            )
    finally:
        signal.signal(signal.SIGINT, previous)
    assert [process.exit_status() for process in started] == [-signal.SIGKILL]


def test_a_bot_hears_the_end_of_its_last_game():
    (game,) = play(program(sdk_source(end_game="print('places', state.result.places)")))
    assert game.logs[0].output == f"places {game.replay.result.places}\n"


def test_notes_and_think_times_are_filed_under_their_decision():
    (game,) = play(program(sdk_source("self.note(f'number {self.asked} ' + '.' * 500)")))
    thoughts, steps = game.logs[0].thoughts, game.replay.steps
    decided = [n for n, step in enumerate(steps) if step.seat == 0 and not isinstance(step.what, Roll)]
    assert [thought.step for thought in thoughts] == decided
    assert thoughts[1].note == "number 2 ".ljust(200, ".")
    assert all(thought.wall_ms > 0 for thought in thoughts)


def test_without_unix_sockets_a_bot_plays_over_loopback_with_a_secret(monkeypatch):
    monkeypatch.setenv("HOTEL_PORTABLE", "1")
    monkeypatch.setenv("http_proxy", "http://proxy.invalid")
    (game,) = play(
        program(sdk_source(top="print(os.environ['HOTEL_REFEREE'], len(os.environ['HOTEL_SECRET']))"))
    )
    address, length = game.logs[0].output.split()
    assert (address.rpartition(":")[0], length, game.faults) == ("127.0.0.1", "32", [])


def test_a_wrong_secret_does_not_get_the_seat(monkeypatch):
    monkeypatch.setenv("HOTEL_PORTABLE", "1")
    (game,) = play(program(sdk_source(top="os.environ['HOTEL_SECRET'] = 'guess'")))
    assert fault_kinds([game]) == [["no_start"]]
    assert "secret is wrong" in game.logs[0].output


def test_a_long_temporary_folder_does_not_break_the_socket(tmp_path, monkeypatch):
    (folder := tmp_path / ("long" * 40)).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    assert fault_kinds(play(program(sdk_source()))) == [[]]


def test_a_sitting_leaves_no_process_file_or_descriptor(tmp_path, monkeypatch):
    play(program(sdk_source()))
    before = count_open_files()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    games = play(program(sdk_source("if self.asked == 2: 1 / 0", top="print('pid', os.getpid())")), deals=2)
    pids = [game.logs[0].output.split()[1] for game in games]
    assert len(set(pids)) == 2
    assert not any(Path("/proc", pid).exists() for pid in pids)
    assert list(tmp_path.iterdir()) == []
    assert count_open_files() <= before


def test_a_failure_of_the_machine_is_raised_and_not_charged_to_a_bot():
    missing = Program("lost", lambda folder: Command((str(folder / "no-such-runtime"),), folder))
    with pytest.raises(LaunchError, match="no-such-runtime"):
        play(program(sdk_source()), missing)
