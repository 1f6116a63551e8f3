"""Builds the commands for each language. The declarations themselves are in `hotel_contracts.runtimes`."""

from hotel_workers.runtimes.availability import (
    available_runtimes,
    describe_missing,
    install,
    require_runtime,
    warm_up,
)
from hotel_workers.runtimes.commands import (
    format_run_command,
    get_sdk_env,
    make_build_command,
    make_run_command,
)

__all__ = [
    "available_runtimes",
    "describe_missing",
    "format_run_command",
    "get_sdk_env",
    "install",
    "make_build_command",
    "make_run_command",
    "require_runtime",
    "warm_up",
]
