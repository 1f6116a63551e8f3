"""Prometheus metrics. They are read from the database, so every web process gives the same."""

from collections.abc import Iterator
from itertools import product

from django.conf import settings
from django.db.models import Count, Min
from django.utils import timezone
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from hotel_platform.jobs.models import Job, JobState, Worker


class ArenaCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        yield _jobs()
        yield from _queues()
        slots = list(Worker.objects.live().values_list("slots", flat=True))
        yield GaugeMetricFamily("hotel_workers", "Workers that have said hello lately.", len(slots))
        yield GaugeMetricFamily("hotel_worker_slots", "Jobs that those workers can run at once.", sum(slots))


def _jobs() -> Metric:
    metric = GaugeMetricFamily("hotel_jobs", "Jobs by kind and state.", labels=["kind", "state"])
    counts = {(k, s): count for s, k, count in Job.objects.values_list("state", "kind").annotate(Count("pk"))}
    for labels in product(settings.HOTEL_JOB_KINDS, JobState.values):
        metric.add_metric(labels, counts.get(labels, 0))
    return metric


def _queues() -> Iterator[Metric]:
    depth = GaugeMetricFamily("hotel_queue_depth", "Jobs that wait for a worker.", labels=["queue"])
    wait = GaugeMetricFamily("hotel_queue_wait_seconds", "How long the oldest has waited.", labels=["queue"])
    for queue, count, oldest in (
        Job.objects.queued().values_list("queue").annotate(Count("pk"), Min("queued_at"))
    ):
        depth.add_metric([queue], count)
        wait.add_metric([queue], (timezone.now() - oldest).total_seconds())
    yield from (depth, wait)
