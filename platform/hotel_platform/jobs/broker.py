"""Waking workers through Redis. The database is the truth: any message may be lost, or come twice."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from functools import cache

from celery import Celery
from django.conf import settings
from django.db import DatabaseError
from django.db.models import Count, Q
from django.utils import timezone
from kombu import Connection
from kombu.exceptions import ChannelError, KombuError
from redis import RedisError

from hotel_contracts.jobs import RUN_JOB
from hotel_engine import HotelError
from hotel_platform.jobs.models import Job

log = logging.getLogger(__name__)

_BATCH = 500
_IMPATIENT = {"socket_connect_timeout": 1, "socket_timeout": 1, "max_retries": 0}


class BrokerError(HotelError):
    """Redis does not answer."""


@cache
def _celery(url: str) -> Celery:
    app = Celery(set_as_current=False, fixups=[])
    app.conf.update(broker_url=url, task_serializer="json", broker_transport_options=_IMPATIENT)
    return app


@contextmanager
def _connect() -> Iterator[Connection]:
    url = settings.HOTEL_BROKER_URL
    try:
        with _celery(url).connection_for_write(url) as connection:
            yield connection
    except (KombuError, RedisError, OSError) as error:
        raise BrokerError(f"Redis does not answer: {error}") from None


def _send(connection: Connection, jobs: Sequence[Job]) -> None:
    for job in jobs:
        _celery(settings.HOTEL_BROKER_URL).send_task(
            RUN_JOB, args=[job.pk], queue=job.queue, connection=connection, retry=False, ignore_result=True
        )
    if jobs:
        Job.objects.queued().filter(pk__in=[job.pk for job in jobs]).update(sent_at=timezone.now())


def announce(job: Job) -> None:
    """Send a queued job's message if that can be done at once. Otherwise the scheduler sends it."""
    if not settings.HOTEL_BROKER_URL:
        return
    try:
        with _connect() as connection:
            _send(connection, [job])
    except (BrokerError, DatabaseError) as error:
        log.info("The message for %s is left to the scheduler. %s", job, error)


def resend_lost() -> None:
    """Send the messages that were never sent, and as many as the broker is short of.

    Going by the length of each queue keeps Redis from filling with copies while no worker runs.
    """
    now = timezone.now()
    overdue = Q(sent_at__lt=now - timedelta(seconds=settings.HOTEL_RESEND_SECONDS))
    # Whoever queued a job has a moment to announce it.
    unsent = Q(sent_at=None, queued_at__lt=now - timedelta(seconds=min(1, settings.HOTEL_RESEND_SECONDS)))
    queued = Job.objects.queued()
    if not queued.filter(overdue | unsent).exists():
        return
    with _connect() as connection:
        _send(connection, list(queued.filter(unsent).order_by("pk")[:_BATCH]))
        for queue, jobs in list(queued.values_list("queue").annotate(Count("pk"))):
            missing = min(jobs - _length(connection, queue), _BATCH)
            if missing > 0:
                _send(connection, list(queued.filter(overdue, queue=queue).order_by("sent_at")[:missing]))


def _length(connection: Connection, queue: str) -> int:
    try:
        return int(connection.default_channel.queue_declare(queue, passive=True).message_count)  # type: ignore[attr-defined]
    except ChannelError:
        return 0  # Redis keeps no empty list.
