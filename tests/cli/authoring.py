"""Running `hotel` in the test's own process."""

import sys
from dataclasses import dataclass

import pytest

from hotel_cli.main import main


@dataclass(frozen=True)
class Ran:
    status: int
    out: str
    err: str


def run_hotel(capfd, *arguments):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", ["hotel", *map(str, arguments)])
        # The machine may be busy, and no test here is about the clock.
        for limit in ("STARTUP", "GAME", "WALL_SLACK"):
            patch.setenv(f"HOTEL_LIMIT_{limit}_SECONDS", "120")
        with pytest.raises(SystemExit) as ending:
            main()
    return Ran(ending.value.code or 0, *capfd.readouterr())
