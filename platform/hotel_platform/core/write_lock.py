"""Getting SQLite's one write lock ahead of others.

SQLite keeps no queue for it. A writer polls, and after a third of a second only every 100 ms, so during a
burst of short transactions whoever has waited longest is the least likely to be next.
"""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Final

from django.db import OperationalError, connection, transaction

_POLL_MILLISECONDS: Final = 8


def write_with_priority() -> AbstractContextManager[None]:
    """In this block, the thread polls so often that it usually gets the lock as soon as it is free."""
    return connection.execute_wrapper(_execute) if connection.vendor == "sqlite" else nullcontext()


def _execute(execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
    if sql.startswith("UPDATE") and not connection.in_atomic_block:
        # Only BEGIN may be tried in short bursts: a commit must keep its place while readers finish.
        with transaction.atomic():
            return execute(sql, *arguments)
    if not sql.startswith("BEGIN"):
        return execute(sql, *arguments)
    timeout = float(connection.settings_dict["OPTIONS"]["timeout"])
    deadline = time.monotonic() + timeout
    connection.connection.execute(f"PRAGMA busy_timeout = {_POLL_MILLISECONDS}")
    try:
        while True:
            try:
                return execute(sql, *arguments)
            except OperationalError as error:
                if "locked" not in str(error) or time.monotonic() > deadline:
                    raise
    finally:
        connection.connection.execute(f"PRAGMA busy_timeout = {round(1000 * timeout)}")
