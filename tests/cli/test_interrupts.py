"""Ctrl-C, `kill` and a closed terminal."""

import os
import signal
import subprocess
import sys
import time
from signal import SIGHUP, SIGINT, SIGTERM

import psutil
import pytest

from tests.cli.authoring import HOTEL
from tests.example_bot import EAGER


def hear_signals():
    for number in (SIGHUP, SIGINT, SIGTERM):
        signal.signal(number, signal.SIG_DFL)


@pytest.mark.parametrize(
    ("words", "send", "number"),
    [
        (["play"], os.killpg, SIGHUP),
        (["play", "--in-process"], os.killpg, SIGINT),
        (["compare", "--jobs", "1"], os.killpg, SIGINT),
        (["compare", "--jobs", "1"], os.kill, SIGTERM),
    ],
)
def test_a_command_ends_quietly_and_leaves_no_process_or_file(tmp_path, words, send, number):
    stuck, scratch = tmp_path / "stuck", tmp_path / "scratch"
    scratch.mkdir()
    hang = f"open({str(stuck)!r}, 'w'); [__import__('time').sleep(0.1) for _ in range(3000)]; return"
    (tmp_path / "bot.py").write_text(EAGER.replace("return", hang))
    patient = {f"HOTEL_LIMIT_{limit}_SECONDS": "300" for limit in ("STARTUP", "WALL_SLACK")}
    with subprocess.Popen(
        [*HOTEL, *words, tmp_path / "bot.py", "house:random"],
        stderr=subprocess.PIPE,
        env=os.environ | patient | {"TMPDIR": str(scratch)},
        start_new_session=True,
        preexec_fn=hear_signals,
    ) as command:
        while not stuck.exists():
            assert command.poll() is None
            time.sleep(0.02)
        family = psutil.Process(command.pid).children(recursive=True)
        send(command.pid, number)
        assert (command.communicate(timeout=60)[1].strip(), command.wait()) == (b"", 130)
    assert [process for process in family if still_runs(process)] == []
    assert list(scratch.iterdir()) == []


def still_runs(process):
    try:
        for _ in range(500):
            if process.status() == psutil.STATUS_ZOMBIE:
                return False
            time.sleep(0.02)
    except psutil.NoSuchProcess:
        return False
    return True


def test_ctrl_c_while_the_command_loads_is_quiet(tmp_path):
    (tmp_path / "typer.py").write_text("raise KeyboardInterrupt")
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run([sys.executable, "-m", "hotel_cli"], env=env, capture_output=True)
    assert (done.returncode, done.stderr) == (130, b"")


UP_WITH_SCRIPTED_PARTS = """
from pathlib import Path
from hotel_cli.hosting import arena

answer = '{"worker_token": "a", "organiser_link": null}'
arena._HOTEL = ("sh", "-c", f"kill -INT $PPID; sleep 0.3; echo $0 >> ran; echo '{answer}'")
arena.run_arena(Path("data").absolute(), "127.0.0.1", 0, None, 0)
"""


def test_ctrl_c_while_an_arena_is_prepared_lets_that_finish_and_starts_nothing_more(tmp_path):
    argv = [sys.executable, "-c", UP_WITH_SCRIPTED_PARTS]
    done = subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.endswith("Stopping as soon as the data folder is in order ...\n")
    assert (tmp_path / "ran").read_text() == "admin\n"
