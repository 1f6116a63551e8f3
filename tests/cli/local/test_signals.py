"""Ctrl-C, `kill` and a closed terminal."""

import os
import signal
import subprocess
import sys
import time
from signal import SIGHUP, SIGINT, SIGTERM

import psutil
import pytest

from tests.cli.runner import HOTEL
from tests.example_bot import EAGER


def reset_signal_handlers():
    for number in (SIGHUP, SIGINT, SIGTERM):
        signal.signal(number, signal.SIG_DFL)


@pytest.mark.parametrize(
    ("args", "send", "number"),
    [
        (["play"], os.killpg, SIGHUP),
        (["play", "--in-process"], os.killpg, SIGINT),
        (["compare", "--jobs", "1"], os.killpg, SIGINT),
        (["compare", "--jobs", "1"], os.kill, SIGTERM),
    ],
)
def test_a_command_ends_quietly_and_leaves_no_process_or_file(tmp_path, args, send, number):
    stuck, scratch = tmp_path / "stuck", tmp_path / "scratch"
    scratch.mkdir()
    hang = f"open({str(stuck)!r}, 'w'); [__import__('time').sleep(0.1) for _ in range(3000)]; return"
    (tmp_path / "bot.py").write_text(EAGER.replace("return", hang))
    long_limits = {f"HOTEL_LIMIT_{limit}_SECONDS": "300" for limit in ("STARTUP", "WALL_SLACK")}
    with subprocess.Popen(
        [*HOTEL, *args, tmp_path / "bot.py", "house:random"],
        stderr=subprocess.PIPE,
        env=os.environ | long_limits | {"TMPDIR": str(scratch)},
        start_new_session=True,
        preexec_fn=reset_signal_handlers,
    ) as command:
        while not stuck.exists():
            assert command.poll() is None
            time.sleep(0.02)
        descendants = psutil.Process(command.pid).children(recursive=True)
        send(command.pid, number)
        assert (command.communicate(timeout=60)[1].strip(), command.wait()) == (b"", 130)
    assert [process for process in descendants if still_runs(process)] == []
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
