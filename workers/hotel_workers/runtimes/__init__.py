"""Languages. A runtime is a short TOML declaration of how to recognise, build and run a bot."""

from hotel_contracts.runtimes import Runtime, known_runtimes
from hotel_workers.runtimes.commands import build_command, environment_for, run_command
from hotel_workers.runtimes.machine import available_runtimes, install, lack_of, warm_up

__all__ = [
    "Runtime",
    "available_runtimes",
    "build_command",
    "environment_for",
    "install",
    "known_runtimes",
    "lack_of",
    "run_command",
    "warm_up",
]
