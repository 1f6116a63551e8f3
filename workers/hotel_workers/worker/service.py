"""The Celery worker."""

import logging
import threading
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Final

from celery import Celery, signals
from kombu.exceptions import OperationalError
from redis import RedisError

from hotel_contracts.broker_url import parse_broker_url
from hotel_contracts.jobs import HELLO_SECONDS, LINES_TAG, RUN_JOB, get_private_queue, get_worker_queue
from hotel_workers.runtimes import available_runtimes, warm_up
from hotel_workers.runtimes.library_sets import LibrarySet, find_current, hold_current, make_offer
from hotel_workers.sandbox import Sandbox, remove_stale_cgroups
from hotel_workers.worker.attempts import Runner, log
from hotel_workers.worker.platform_client import PlatformConfig, PlatformError, UnreachableError
from hotel_workers.worker.slots import Slot
from hotel_workers.worker.workspace import open_workspace

_HELLO_RETRY_SECONDS: Final = 5
_LIBRARY_POLL_SECONDS: Final = 1
_TRANSPORT_OPTIONS: Final = {
    # An acknowledgement that Redis missed would block its slot for ever. Redis does not need them, because
    # leases and the scheduler recover any job that a worker loses.
    "ack_emulation": False,
    # A connection can die silently.
    "health_check_interval": 10,
    "socket_connect_timeout": 5,
    "socket_timeout": 10,
    # How long one blocking read waits for a message. It must be shorter than the time-out.
    "polling_interval": 5,
}


def run_worker(
    platform: PlatformConfig, broker: str, slots: int, scratch: Path, hidden: Sequence[Path]
) -> int:
    """Run until stopped, and return the exit status. Raises `LaunchError` if no sandbox can be made."""
    if warning := Sandbox.open(hidden=hidden).warning:
        log.warning("%s", warning)
    remove_stale_cgroups()
    warm_up()
    runtimes = sorted([*available_runtimes(), LINES_TAG])
    queue = get_worker_queue(runtimes)
    announced = _check_libraries()
    is_known = _send_hello(platform, runtimes, slots, first=True)
    with open_workspace(scratch) as workspace:
        app = _make_app(broker)
        slot = Slot(Runner(platform, runtimes, workspace, hidden).run_next, workspace)

        @app.task(name=RUN_JOB)
        def run_jobs() -> None:
            slot.run()

        def repeat_hello() -> None:
            # Jobs may have been queued while the platform did not know this worker.
            with suppress(RedisError, OperationalError):
                for _ in range(slots):
                    run_jobs.apply_async(queue=queue, retry=False)
            answered, libraries = is_known, announced
            while True:
                due = time.monotonic() + (HELLO_SECONDS if answered else _HELLO_RETRY_SECONDS)
                while time.monotonic() < due and find_current() == libraries:
                    time.sleep(_LIBRARY_POLL_SECONDS)
                if workspace.stopping:
                    return
                if find_current() != libraries:
                    libraries = _check_libraries()
                answered = _send_hello(platform, runtimes, slots)

        def on_ready(**_: object) -> None:
            log.info("Ready, with %d slots and the runtimes %s.", slots, ", ".join(runtimes))
            threading.Thread(target=repeat_hello, daemon=True).start()

        signals.worker_ready.connect(on_ready)
        signals.worker_shutting_down.connect(lambda **_: workspace.stop(), weak=False)
        worker = app.Worker(
            hostname=f"hotel@{platform.worker}",
            concurrency=slots,
            queues=[queue, get_private_queue(platform.worker)],
            quiet=True,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        )
        worker.start()
        return int(worker.exitcode or 0)


def _make_app(broker: str) -> Celery:
    # With a receiver connected, Celery leaves logging as the command has set it up.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    logging.getLogger("celery").setLevel(logging.WARNING)
    for handler in logging.getLogger().handlers:
        handler.addFilter(_drop_outage_traceback)
    app = Celery("hotel", broker=parse_broker_url(broker).for_celery, set_as_current=True, fixups=[])
    app.conf.update(
        accept_content=["json"],
        task_ignore_result=True,
        task_acks_late=True,
        # Putting a killed slot's message back needs Redis. If that failed, the slot would be lost.
        task_reject_on_worker_lost=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_proc_alive_timeout=60,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
        broker_transport_options=_TRANSPORT_OPTIONS,
    )
    return app


def _drop_outage_traceback(record: logging.LogRecord) -> bool:
    """Celery logs a lost connection with a long traceback, although it then reconnects by itself."""
    if record.exc_info and isinstance(record.exc_info[1], RedisError | OperationalError):
        record.exc_info = None
    return True


def _check_libraries() -> LibrarySet | None:
    """Return the installed set, and log why it is not offered, if it is not."""
    if (current := find_current()) and (problem := current.find_problem()):
        log.error("%s", problem)
    return current


def _send_hello(platform: PlatformConfig, runtimes: list[str], slots: int, *, first: bool = False) -> bool:
    """An invalid token stops the worker from starting, but a platform that is down does not."""
    try:
        with closing(platform.connect()) as client, hold_current() as extras:
            client.hello(runtimes, slots, make_offer(extras))
    except PlatformError as error:
        if first and not isinstance(error, UnreachableError):
            raise
        log.warning("%s", error)
        return False
    return True
