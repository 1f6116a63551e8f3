"""Builds the commands for each language. The declarations themselves are in `hotel_contracts.runtimes`."""

from hotel_workers.runtimes.availability import (
    available_runtimes,
    describe_missing,
    install,
    require_runtime,
    warm_up,
)
from hotel_workers.runtimes.commands import get_sdk_env, make_build_command, make_run_command

__all__ = [
    "available_runtimes",
    "describe_missing",
    "get_sdk_env",
    "install",
    "make_build_command",
    "make_run_command",
    "require_runtime",
    "warm_up",
]


from hotel_contracts.runtimes import Runtime as Runtime  # FORWARD
from hotel_contracts.runtimes import known_runtimes as known_runtimes  # FORWARD

lack_of = describe_missing  # FORWARD
environment_for = get_sdk_env  # FORWARD
run_command = make_run_command  # FORWARD
