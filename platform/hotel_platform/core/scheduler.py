"""The scheduler's loop, which runs `hooks.periodic_jobs`."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.conf import settings
from django.db import InterfaceError, InternalError, OperationalError, close_old_connections, connection
from django.db.backends.signals import connection_created

from hotel_engine import HotelError
from hotel_platform.hooks import PeriodicJob

log = logging.getLogger(__name__)

_SHUTDOWN_SECONDS = 2.0
_MAX_IDLE_TICKS = 5
"""While the database does not change, only the clock can make work, so jobs run once in this many ticks."""
_MIN_IDLE_TIMEOUT_SECONDS = 3.0
_IDLE_TIMEOUT_SQLSTATE = "25P03"


def set_idle_timeout(*, this_transaction_only: bool = False) -> None:
    """Have PostgreSQL close this connection if it is idle in a transaction for half a lease.

    A host that crashes or freezes would otherwise hold its locks for hours and block all the others.
    """
    if connection.vendor == "postgresql":
        milliseconds = round(1000 * max(settings.HOTEL_LEASE_SECONDS / 2, _MIN_IDLE_TIMEOUT_SECONDS))
        scope = "LOCAL" if this_transaction_only else "SESSION"
        with connection.cursor() as cursor:
            cursor.execute(f"SET {scope} idle_in_transaction_session_timeout = {milliseconds}")


@contextmanager
def idle_timeout_as_outage() -> Iterator[None]:
    """Report an idle time-out as a database outage. Django reports it as an internal error."""
    try:
        yield
    except InternalError as error:
        if getattr(error.__cause__, "sqlstate", None) == _IDLE_TIMEOUT_SQLSTATE:
            raise OperationalError(str(error)) from error
        raise


def _set_up_connection(**_: object) -> None:
    set_idle_timeout()


def run_periodic_jobs(jobs: Sequence[PeriodicJob], stop: threading.Event) -> None:
    """Repeat the jobs until `stop` is set. Each has its own thread, so a slow one does not delay the rest."""
    connection_created.connect(_set_up_connection)
    threads = [threading.Thread(target=_repeat, args=(job, stop), name=job.name, daemon=True) for job in jobs]
    for thread in threads:
        thread.start()
    # Poll, because a signal handler sets the event, and would deadlock if this thread held the event's lock.
    while not stop.is_set():
        time.sleep(0.25)
    deadline = time.monotonic() + _SHUTDOWN_SECONDS
    for thread in threads:
        thread.join(max(0.0, deadline - time.monotonic()))
    connection_created.disconnect(_set_up_connection)


def _get_data_version() -> tuple[object, ...]:
    """Return a value that changes whenever anyone commits a write. It costs far less than a model query."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            # SQLite's counter is for one connection, and leaves out that connection's own writes.
            cursor.execute("PRAGMA data_version")
            return connection.connection, cursor.fetchone(), connection.connection.total_changes
        cursor.execute("SELECT pg_current_snapshot()::text")
        return tuple(cursor.fetchone())


def _repeat(job: PeriodicJob, stop: threading.Event) -> None:
    last_failure, last_version, last_run = "", None, 0.0
    while not stop.is_set():
        started = time.monotonic()
        try:
            close_old_connections()
            with idle_timeout_as_outage():
                version = _get_data_version()
                if (
                    version != last_version
                    or started >= last_run + _MAX_IDLE_TICKS * settings.HOTEL_TICK_SECONDS
                ):
                    job.run()
                    last_version, last_run = version, started
            last_failure = ""
        except Exception as error:
            last_version = None
            # An outage is logged once, not at every tick, and needs no traceback.
            if repr(error) != last_failure:
                outage = isinstance(error, OperationalError | InterfaceError | HotelError)
                log.error("Cannot %s, and will keep trying: %s", job.name, error, exc_info=not outage)
            last_failure = repr(error)
        rest = 0 if job.keeps_up else time.monotonic() - started
        stop.wait(max(settings.HOTEL_TICK_SECONDS, job.every_seconds, rest))
    connection.close()
