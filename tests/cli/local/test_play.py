"""`hotel play` and `hotel verify`, as an author runs them."""

import json
import os
import re
import shlex
import subprocess
import sys
import zipfile

import pytest

from hotel_engine import load_replay
from tests.cli.runner import HOTEL, run_on_terminal
from tests.example_bot import EAGER

HOUSES = ["house:builder", "house:random"]


@pytest.fixture
def hotel(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOTEL_LIMIT_STARTUP_SECONDS", "120")
    (tmp_path / "eager.py").write_text(EAGER)

    def run(*args, status=0, **env):
        done = subprocess.run([*HOTEL, *args], capture_output=True, text=True, env=os.environ | env)
        assert done.returncode == status, done.stderr
        return done

    return run


def test_the_example_bot_plays_with_no_program_but_python(hotel, tmp_path):
    args = "play", "eager.py", "house:builder", "--deals", "2", "--replays", "out", "--json"
    result = json.loads(hotel(*args, PATH=str(tmp_path / "nothing")).stdout)
    assert [(bot["name"], bot["games"]) for bot in result["bots"]] == [("eager.py", 4), ("house:builder", 4)]
    assert (sum(bot["points"] for bot in result["bots"]), result["faults"]) == (4, [])
    assert hotel("verify", *map(str, (tmp_path / "out").iterdir())).stdout.endswith("4 of 4 hold.\n")


def test_a_seed_gives_the_same_games_in_and_out_of_the_sandbox_and_from_an_archive(hotel, tmp_path):
    with zipfile.ZipFile(tmp_path / "eager.zip", "w") as archive:
        archive.writestr("My Bot/Main.py", EAGER.replace("\n", "\r\n"))
    common = "house:random", "--deals", "1", "--seed"
    hotel("play", "eager.py", *common, "5eed", "--replays", "a", PYTHONHASHSEED="1")
    hotel("play", "eager.zip", *common, "5EED", "--replays", "b", "--sandbox", PYTHONHASHSEED="2")
    plain, sandboxed = ([load_replay(path) for path in sorted((tmp_path / f).iterdir())] for f in "ab")
    assert [replay.steps for replay in plain] == [replay.steps for replay in sandboxed]
    assert {replay.seed for replay in plain} == {"0d854ee2d76b36fccf392431f8c266f0"}


def test_a_terminal_gets_a_progress_bar_and_a_table():
    screen, table = run_on_terminal("play", *HOUSES)
    assert b"16/16" in screen
    assert re.search(r"1 +house:builder +\d+ / 16", table)


def test_a_crash_is_shown_with_a_command_that_repeats_it(hotel, tmp_path):
    source = EAGER.replace("return", "assert state.turns < 9, '\\x1b[2J[red]late'\n        return")
    (tmp_path / "my bot.py").write_text(source)
    first = hotel(
        "play", "house:builder", "my bot.py", "--deals", "1", "--seed", "1", HOTEL_CACHE="cache"
    ).stderr
    assert "AssertionError: \\x1b[2J[red]late" in first
    assert "seat 1 decides" in first
    command = shlex.split(first.splitlines()[-1])
    again = json.loads(hotel(*command[1:], "--json", HOTEL_CACHE="cache").stdout)
    assert [(fault["kind"], fault["step"]) for fault in again["faults"]] == [("crash", int(command[-1]))]


def test_a_file_that_was_played_without_its_helper_is_told_to_bring_its_folder(hotel, tmp_path):
    (tmp_path / "odds.py").touch()
    (tmp_path / "eager.py").write_text("import odds\n" + EAGER)
    output = hotel("play", "eager.py", "house:random", "--deals", "1", HOTEL_CACHE="cache").stderr
    assert "A single file goes alone" in output


def test_a_resumed_game_keeps_its_steps_and_its_dice(hotel, tmp_path):
    hotel("play", *HOUSES, "--deals", "1", "--seed", "2", "--replays", ".")
    whole = load_replay("2-deal0-sitting0.json")
    hotel(
        "play",
        "eager.py",
        "house:miser",
        "--from",
        "2-deal0-sitting0.json",
        "--step",
        "30",
        "--replays",
        "on",
    )
    (resumed,) = map(load_replay, (tmp_path / "on").iterdir())
    resumed.verify()
    assert resumed.steps[:30] == whole.steps[:30]
    assert resumed.steps != whole.steps


def test_a_seat_waits_for_a_bot_started_by_hand_with_the_clock_off(hotel, tmp_path):
    hotel("play", *HOUSES, "--deals", "1", "--seed", "3", "--replays", ".")
    args = "play", "debug:mine", "house:random", "--from", "3-deal0-sitting0.json", "--json"
    env = os.environ | {f"HOTEL_LIMIT_{name}_SECONDS": "0" for name in ("GAME", "DECISION", "WALL_SLACK")}
    with subprocess.Popen([*HOTEL, *args], stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=env) as play:
        assert b"Waiting for debug:mine" in play.stderr.readline()
        assert play.stderr.readline() == b"In sh:\n"
        exports = b"".join(iter(play.stderr.readline, b"In PowerShell:\n")).decode()
        subprocess.run(["sh", "-c", f'{exports}"$0" eager.py', sys.executable], check=True)
        result = json.loads(play.stdout.read())
    assert (result["games"], result["faults"]) == (1, [])


def test_a_ruleset_from_a_file_goes_into_the_replay(hotel, tmp_path):
    (tmp_path / "short.toml").write_text('extends = "classic"\nname = "short"\nmax_turns = 7\n')
    hotel("play", *HOUSES, "--ruleset", "short.toml", "--deals", "1", "--seed", "4", "--replays", ".")
    assert load_replay("4-deal0-sitting1.json").result.turns == 7


def test_replays_of_another_match_are_not_overwritten(hotel, tmp_path):
    for rival in ("house:random", "house:miser", "house:miser"):
        hotel("play", "house:builder", rival, "--deals", "1", "--seed", "5", "--replays", "out")
    assert len(list((tmp_path / "out").iterdir())) == 4


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["eager.py"], "2 to 4 bots, not 1"),
        (["eager.py", "lost.py"], "no bot at lost.py"),
        (["eager.py", "house:bilder"], "no house:bilder"),
        ([*HOUSES, "--seed", "xyz"], "hex digits"),
        ([*HOUSES, "--ruleset", "modern"], "modern"),
        ([*HOUSES, "--replays", "eager.py"], "Cannot write replays to eager.py"),
        ([*HOUSES, "--step", "3"], "--from"),
        ([*HOUSES, "--sandbox", "--in-process"], "cannot be confined"),
    ],
)
def test_a_mistake_gets_its_cause_and_no_traceback(hotel, args, message):
    output = hotel("play", *args, status=2).stderr
    assert message in output
    assert "Traceback" not in output


def test_without_bubblewrap_the_sandbox_is_refused_with_the_fix(hotel, tmp_path):
    output = hotel("play", "eager.py", "eager.py", "--sandbox", status=2, PATH=str(tmp_path)).stderr
    assert "install bubblewrap" in output


def test_verify_names_each_replay_that_does_not_hold(hotel, tmp_path):
    hotel("play", *HOUSES, "--deals", "1", "--seed", "6", "--replays", ".")
    game = json.loads((tmp_path / "6-deal0-sitting0.json").read_text())
    game["steps"][0] = "0 move 1" if game["steps"][0] != "0 move 1" else "0 move 2"
    (tmp_path / "loaded.json").write_text(json.dumps(game))
    output = hotel("verify", ".", "lost.json", status=1).stdout
    assert "FAILED  loaded.json: steps[0]" in output
    assert "FAILED  lost.json: Cannot read" in output
    assert output.endswith("2 of 4 hold.\n")


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *HOTEL[1:], "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"django", "celery", "grpc", "numpy", "httpx", "scipy", "psutil", "gymnasium"}


def test_an_executable_that_cannot_run_is_told_what_it_needs(hotel, tmp_path):
    (tmp_path / "cut").write_bytes(b"\x7fELF, cut off")
    assert "must be built for this machine" in hotel("play", "cut", "house:random", status=2).stderr
