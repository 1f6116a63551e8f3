"""Running `hotel`: in the test's own process, or on a terminal."""

import os
import pty
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass

import pytest

from hotel_cli.main import main

HOTEL = [sys.executable, "-m", "hotel_cli"]


@dataclass(frozen=True)
class Result:
    status: int
    out: str
    err: str


def run_hotel(capfd, *arguments):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", ["hotel", *map(str, arguments)])
        # The machine may be busy, and no test here is about the clock.
        for limit in ("STARTUP", "GAME", "WALL_SLACK"):
            patch.setenv(f"HOTEL_LIMIT_{limit}_SECONDS", "120")
        with pytest.raises(SystemExit) as exit_info:
            main()
    return Result(exit_info.value.code or 0, *capfd.readouterr())


def run_on_terminal(*args):
    """Run with standard error on a terminal. Return what was drawn there, and standard output."""
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    with subprocess.Popen([*HOTEL, *args], stdout=subprocess.PIPE, stderr=theirs, env=env) as command:
        os.close(theirs)
        screen = b""
        with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
            while drawn := terminal.read(4096):
                screen += drawn
        return screen, command.stdout.read().decode()
