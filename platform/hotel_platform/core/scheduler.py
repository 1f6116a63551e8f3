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

_GRACE_SECONDS = 2.0
_LEAST_SILENCE_SECONDS = 3.0
_ENDED_FOR_SILENCE = "25P03"


def set_idle_timeout(*, this_transaction_only: bool = False) -> None:
    """Have PostgreSQL end this connection if it falls silent for half a lease in a transaction.

    A host that vanishes or freezes would otherwise keep its locks for hours, and hold up all the others.
    """
    if connection.vendor == "postgresql":
        milliseconds = round(1000 * max(settings.HOTEL_LEASE_SECONDS / 2, _LEAST_SILENCE_SECONDS))
        scope = "LOCAL" if this_transaction_only else "SESSION"
        with connection.cursor() as cursor:
            cursor.execute(f"SET {scope} idle_in_transaction_session_timeout = {milliseconds}")


@contextmanager
def idle_timeout_as_outage() -> Iterator[None]:
    """Django takes a connection that `set_idle_timeout` has ended for an error of the program."""
    try:
        yield
    except InternalError as error:
        if getattr(error.__cause__, "sqlstate", None) == _ENDED_FOR_SILENCE:
            raise OperationalError(str(error)) from error
        raise


def _set_up_connection(**_: object) -> None:
    set_idle_timeout()


def run_periodic_jobs(jobs: Sequence[PeriodicJob], stop: threading.Event) -> None:
    """Repeat the jobs until `stop` is set. Each has a thread, so a long refit holds up nothing else."""
    connection_created.connect(_set_up_connection)
    threads = [threading.Thread(target=_repeat, args=(d, stop), name=d.name, daemon=True) for d in jobs]
    for thread in threads:
        thread.start()
    # Polled, because a signal handler sets the event, and would deadlock if this thread held its lock.
    while not stop.is_set():
        time.sleep(0.1)
    deadline = time.monotonic() + _GRACE_SECONDS
    for thread in threads:
        thread.join(max(0.0, deadline - time.monotonic()))
    connection_created.disconnect(_set_up_connection)


def _repeat(job: PeriodicJob, stop: threading.Event) -> None:
    last_failure = ""
    while not stop.is_set():
        started = time.monotonic()
        try:
            close_old_connections()
            with idle_timeout_as_outage():
                job.run()
            last_failure = ""
        except Exception as error:
            # An outage is logged once, not at every tick, and needs no traceback.
            if repr(error) != last_failure:
                outage = isinstance(error, OperationalError | InterfaceError | HotelError)
                log.error("Cannot %s, and will keep trying: %s", job.name, error, exc_info=not outage)
            last_failure = repr(error)
        # A slow job rests as long as it ran, and so takes half a core at most.
        stop.wait(max(settings.HOTEL_TICK_SECONDS, job.every_seconds, time.monotonic() - started))
    connection.close()
