"""Waking workers through Redis. Jobs live in the database, so a message may be lost or arrive twice."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache

from celery import Celery
from django.conf import settings
from django.db import DatabaseError
from django.db.models import Count
from kombu import Connection
from kombu.exceptions import ChannelError, KombuError
from redis import RedisError

from hotel_contracts.broker_url import parse_broker_url
from hotel_contracts.jobs import PROTOCOL, RUN_JOB, can_run, get_private_queue, get_worker_queue
from hotel_engine import HotelError
from hotel_platform.jobs.models import Job, Worker

log = logging.getLogger(__name__)

_MAX_MESSAGES = 500
_TRANSPORT_OPTIONS = {"socket_connect_timeout": 1, "socket_timeout": 1, "max_retries": 0}


class BrokerError(HotelError):
    """Redis does not answer."""


@cache
def _get_celery(url: str) -> Celery:
    app = Celery(set_as_current=False, fixups=[])
    app.conf.update(
        broker_url=parse_broker_url(url).for_celery,
        task_serializer="json",
        broker_transport_options=_TRANSPORT_OPTIONS,
    )
    return app


@contextmanager
def _connect() -> Iterator[Connection]:
    app = _get_celery(settings.HOTEL_BROKER_URL)
    try:
        # Unlike `app.conf.broker_url`, this ignores any CELERY_BROKER_URL in the environment.
        with app.connection_for_write(app.conf["broker_url"]) as connection:
            yield connection
    except (KombuError, RedisError, OSError) as error:
        raise BrokerError(f"Redis does not answer: {error}") from None


def publish_job(job: Job) -> None:
    """Wake a worker for a queued job. If Redis does not respond at once, the scheduler does it later."""
    if not settings.HOTEL_BROKER_URL:
        return
    try:
        if workers := list(Worker.objects.live()):
            with _connect() as connection:
                for queue, slots in _count_slots(workers, [job.queue]).items():
                    if _get_queue_length(connection, queue) < slots:
                        _send(connection, queue)
                if _needs_job_ids(workers, job.queue):
                    _send(connection, job.queue, job.pk)
    except (BrokerError, DatabaseError) as error:
        log.info("The scheduler will wake a worker for %s. %s", job, error)


def resend_lost_messages() -> None:
    """Make sure that each slot that could run a queued job has a message waiting for it.

    A slot that is woken claims jobs until none is left, so a queue never needs more messages than slots.
    """
    if not settings.HOTEL_BROKER_URL:
        return
    waiting = dict(Job.objects.queued().values_list("queue").annotate(Count("pk")))
    if not (workers := list(Worker.objects.live()) if waiting else []):
        return
    with _connect() as connection:
        for queue, slots in _count_slots(workers, waiting).items():
            for _ in range(min(slots, sum(waiting.values())) - _get_queue_length(connection, queue)):
                _send(connection, queue)
        for queue in waiting:
            if _needs_job_ids(workers, queue) and not _get_queue_length(connection, queue):
                jobs = Job.objects.queued().filter(queue=queue).order_by("pk")[:_MAX_MESSAGES]
                for pk in list(jobs.values_list("pk", flat=True)):
                    _send(connection, queue, pk)


def _count_slots(workers: list[Worker], job_queues: Collection[str]) -> dict[str, int]:
    """Count the slots behind each Celery queue whose workers can run any of these jobs."""
    groups = defaultdict[str, list[tuple[Worker, set[str]]]](list)
    for worker in workers:
        if worker.protocol >= PROTOCOL:
            runnable = {queue for queue in job_queues if can_run(worker.runtimes, queue)}
            groups[get_worker_queue(worker.runtimes)].append((worker, runnable))
    slots = Counter[str]()
    for shared_queue, group in groups.items():
        common = set.intersection(*(runnable for _, runnable in group))
        for worker, runnable in group:
            # On the shared queue, a worker that lacks a library could take the message and find no job.
            if runnable:
                slots[shared_queue if runnable == common else get_private_queue(worker.name)] += worker.slots
    return {queue: min(count, _MAX_MESSAGES) for queue, count in slots.items()}


def _needs_job_ids(workers: list[Worker], job_queue: str) -> bool:
    """Workers of release 0.1.0 claim only the job that a message names."""
    return any(worker.protocol < PROTOCOL and can_run(worker.runtimes, job_queue) for worker in workers)


def _send(connection: Connection, queue: str, *args: int) -> None:
    _get_celery(settings.HOTEL_BROKER_URL).send_task(
        RUN_JOB, args=args, queue=queue, connection=connection, retry=False, ignore_result=True
    )


def _get_queue_length(connection: Connection, queue: str) -> int:
    try:
        return int(connection.default_channel.queue_declare(queue, passive=True).message_count)  # type: ignore[attr-defined]
    except ChannelError:
        return 0  # Redis deletes a list when it becomes empty.
