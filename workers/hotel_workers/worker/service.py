"""The Celery worker."""

import logging
import threading
from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import combinations
from pathlib import Path
from typing import Final

from celery import Celery, signals
from kombu.exceptions import OperationalError
from redis import RedisError

from hotel_contracts.jobs import DUE_REVIEWS, HELLO_SECONDS, RUN_JOB, queue_for
from hotel_engine.ruleset import MAX_SEATS
from hotel_workers.runtimes import available_runtimes, warm_up
from hotel_workers.sandbox import Sandbox, remove_stale_cgroups
from hotel_workers.worker.attempts import attempt_job, log
from hotel_workers.worker.platform_client import Platform, PlatformError, UnreachableError
from hotel_workers.worker.slots import Slot
from hotel_workers.worker.workspace import Workspace, open_workspace

_TRANSPORT: Final = {
    # Queues are tried in the order of their names, so a build never waits behind the ladder.
    "queue_order_strategy": "sorted",
    # An acknowledgement that Redis misses would keep its slot for good. Redis need not hear of any, since
    # leases and the scheduler recover whatever a worker loses.
    "ack_emulation": False,
    # A connection can die without a word.
    "health_check_interval": 10,
    "socket_connect_timeout": 5,
    "socket_timeout": 10,
}


def queues_of(runtimes: Iterable[str]) -> list[str]:
    """The queue of every job that needs none but these runtimes."""
    names = sorted(runtimes)
    tables = (table for size in range(MAX_SEATS + 1) for table in combinations(names, size))
    builds = [queue_for("build", [name]) for name in names]
    return [*builds, DUE_REVIEWS, *(queue_for("match", table) for table in tables), queue_for("review", [])]


def run_worker(platform: Platform, broker: str, slots: int, scratch: Path, hidden: Sequence[Path]) -> int:
    """Work until told to stop, and give the exit status. Raises `LaunchError` if no sandbox can be made."""
    Sandbox.open(hidden=hidden)
    remove_stale_cgroups()
    warm_up()
    runtimes = sorted(available_runtimes())
    _say_hello(platform, runtimes, slots, first=True)
    with open_workspace(scratch) as workspace:
        app = _make_app(broker)
        slot = Slot(lambda job: attempt_job(job, platform, workspace, hidden), workspace)

        @app.task(name=RUN_JOB)
        def run_job(job: int) -> None:
            slot.take(int(job))

        def begin(**_: object) -> None:
            log.info("Ready, with %d slots and the runtimes %s.", slots, ", ".join(runtimes))
            threading.Thread(
                target=_stay_known, args=(platform, runtimes, slots, workspace), daemon=True
            ).start()

        def hand_back(**_: object) -> None:
            workspace.stop()

        signals.worker_ready.connect(begin)
        signals.worker_shutting_down.connect(hand_back)
        worker = app.Worker(
            hostname=f"hotel@{platform.worker}",
            concurrency=slots,
            queues=queues_of(runtimes),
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
        handler.addFilter(_shorten_outages)
    app = Celery("hotel", broker=broker, set_as_current=True, fixups=[])
    app.conf.update(
        accept_content=["json"],
        task_ignore_result=True,
        # A message that comes twice does no harm, as only one claim can succeed.
        task_acks_late=True,
        task_reject_on_worker_lost=True,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_proc_alive_timeout=60,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
        broker_transport_options=_TRANSPORT,
    )
    return app


def _shorten_outages(record: logging.LogRecord) -> bool:
    """Celery logs a lost connection with pages of traceback, and then mends it by itself."""
    if record.exc_info and isinstance(record.exc_info[1], RedisError | OperationalError):
        record.exc_info = None
    return True


def _say_hello(platform: Platform, runtimes: list[str], slots: int, *, first: bool = False) -> None:
    """A wrong token stops the start. A platform that is down is waited for."""
    try:
        with closing(platform.connect()) as client:
            client.hello(runtimes, slots)
    except PlatformError as error:
        if first and not isinstance(error, UnreachableError):
            raise
        log.warning("%s", error)


def _stay_known(platform: Platform, runtimes: list[str], slots: int, workspace: Workspace) -> None:
    while not threading.Event().wait(HELLO_SECONDS) and not workspace.stopping:
        _say_hello(platform, runtimes, slots)
