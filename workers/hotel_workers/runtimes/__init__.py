"""Builds the commands for each language. The declarations themselves are in `hotel_contracts.runtimes`."""

from hotel_workers.runtimes.availability import (
    available_runtimes,
    describe_missing,
    get_version,
    install,
    require_runtime,
    warm_up,
)
from hotel_workers.runtimes.commands import (
    format_run_command,
    get_sdk_env,
    make_run_command,
    needs_build,
    prepare_build,
)

__all__ = [
    "available_runtimes",
    "describe_missing",
    "format_run_command",
    "get_sdk_env",
    "get_version",
    "install",
    "make_run_command",
    "needs_build",
    "prepare_build",
    "require_runtime",
    "warm_up",
]
