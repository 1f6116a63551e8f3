"""Notifying workers through Redis. Jobs live in the database, so a message may be lost or arrive twice."""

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

_BATCH_SIZE = 500
_TRANSPORT_OPTIONS = {"socket_connect_timeout": 1, "socket_timeout": 1, "max_retries": 0}


class BrokerError(HotelError):
    """Redis does not answer."""


@cache
def _get_celery(url: str) -> Celery:
    app = Celery(set_as_current=False, fixups=[])
    app.conf.update(broker_url=url, task_serializer="json", broker_transport_options=_TRANSPORT_OPTIONS)
    return app


@contextmanager
def _connect() -> Iterator[Connection]:
    url = settings.HOTEL_BROKER_URL
    try:
        with _get_celery(url).connection_for_write(url) as connection:
            yield connection
    except (KombuError, RedisError, OSError) as error:
        raise BrokerError(f"Redis does not answer: {error}") from None


def _send(connection: Connection, jobs: Sequence[Job]) -> None:
    for job in jobs:
        _get_celery(settings.HOTEL_BROKER_URL).send_task(
            RUN_JOB, args=[job.pk], queue=job.queue, connection=connection, retry=False, ignore_result=True
        )
    if jobs:
        Job.objects.queued().filter(pk__in=[job.pk for job in jobs]).update(sent_at=timezone.now())


def publish_job(job: Job) -> None:
    """Send a queued job's message. If Redis does not respond at once, the scheduler sends it later."""
    if not settings.HOTEL_BROKER_URL:
        return
    try:
        with _connect() as connection:
            _send(connection, [job])
    except (BrokerError, DatabaseError) as error:
        log.info("The scheduler will send the message for %s. %s", job, error)


def resend_lost_messages() -> None:
    """Send the messages that were never sent, and as many others as each queue is missing.

    Comparing with the queue's length keeps Redis from filling with duplicates while no worker runs.
    """
    now = timezone.now()
    overdue = Q(sent_at__lt=now - timedelta(seconds=settings.HOTEL_RESEND_SECONDS))
    # The process that queued a job gets a moment to publish it first.
    unsent = Q(sent_at=None, queued_at__lt=now - timedelta(seconds=min(1, settings.HOTEL_RESEND_SECONDS)))
    queued = Job.objects.queued()
    if not queued.filter(overdue | unsent).exists():
        return
    with _connect() as connection:
        _send(connection, list(queued.filter(unsent).order_by("pk")[:_BATCH_SIZE]))
        for queue, jobs in list(queued.values_list("queue").annotate(Count("pk"))):
            missing = min(jobs - _get_queue_length(connection, queue), _BATCH_SIZE)
            if missing > 0:
                _send(connection, list(queued.filter(overdue, queue=queue).order_by("sent_at")[:missing]))


def _get_queue_length(connection: Connection, queue: str) -> int:
    try:
        return int(connection.default_channel.queue_declare(queue, passive=True).message_count)  # type: ignore[attr-defined]
    except ChannelError:
        return 0  # Redis deletes a list when it becomes empty.
