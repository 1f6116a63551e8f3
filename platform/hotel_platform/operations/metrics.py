"""Prometheus metrics. They are read from the database, so every web process reports the same values.

No query here reads finished jobs or their games, because there may be millions of them.
"""

from collections.abc import Iterator
from itertools import accumulate, product

from django.db.models import Count, Min, Sum
from django.utils import timezone
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from hotel_platform import hooks
from hotel_platform.jobs.models import Job, JobState, Measure, Tally, Worker
from hotel_platform.jobs.services.metrics import BUCKETS
from hotel_platform.operations.health import seconds_since_tick


class ArenaCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        yield _collect_jobs()
        yield from _collect_queues()
        slots = list(Worker.objects.live().values_list("slots", flat=True))
        yield GaugeMetricFamily("hotel_workers", "Workers that have said hello lately.", len(slots))
        yield GaugeMetricFamily("hotel_worker_slots", "Jobs that those workers can run at once.", sum(slots))
        yield from _collect_counters()
        yield _build_histogram(Measure.WAIT, "hotel_job_wait_seconds", "From being queued to being claimed.")
        yield _build_histogram(Measure.TIME, "hotel_job_seconds", "From the claim to the accepted result.")
        yield GaugeMetricFamily(
            "hotel_scheduler_silence_seconds", "Since a scheduler's last tick.", seconds_since_tick()
        )


def _collect_jobs() -> Metric:
    metric = GaugeMetricFamily("hotel_jobs", "Jobs by kind and state.", labels=["kind", "state"])
    others = Job.objects.filter(state__in=[state for state in JobState.values if state != JobState.DONE])
    counts = {(k, s): count for s, k, count in others.values_list("state", "kind").annotate(Count("pk"))}
    done = Tally.objects.filter(measure=Measure.ATTEMPTS, label="done")
    counts |= {(kind, "done"): count for kind, count in done.values_list("kind").annotate(Sum("count"))}
    for labels in product(hooks.job_handlers, JobState.values):
        metric.add_metric(labels, counts.get(labels, 0))
    return metric


def _collect_queues() -> Iterator[Metric]:
    depth = GaugeMetricFamily("hotel_queue_depth", "Jobs that wait for a worker.", labels=["queue"])
    wait = GaugeMetricFamily("hotel_queue_wait_seconds", "How long the oldest has waited.", labels=["queue"])
    queues = Job.objects.queued().values_list("queue").annotate(Count("pk"), Min("queued_at"))
    for queue, count, oldest in queues:
        depth.add_metric([queue], count)
        wait.add_metric([queue], (timezone.now() - oldest).total_seconds())
    yield from (depth, wait)


def _collect_counters() -> Iterator[Metric]:
    attempts = CounterMetricFamily("hotel_attempts", "Ended attempts.", labels=["kind", "outcome", "worker"])
    for row in Tally.objects.filter(measure=Measure.ATTEMPTS):
        attempts.add_metric([row.kind, row.label, row.worker], row.count)
    faults = CounterMetricFamily("hotel_faults", "Bots' faults in matches.", labels=["kind", "worker"])
    for row in Tally.objects.filter(measure=Measure.FAULTS):
        faults.add_metric([row.label, row.worker], row.count)
    yield from (attempts, faults)


def _build_histogram(measure: Measure, name: str, description: str) -> Metric:
    metric = HistogramMetricFamily(name, description, labels=["kind"])
    rows = Tally.objects.filter(measure=measure).values_list("kind", "label")
    totals = {
        (kind, float(bound)): sums for kind, bound, *sums in rows.annotate(Sum("count"), Sum("seconds"))
    }
    for kind in hooks.job_handlers:
        counts, seconds = zip(*(totals.get((kind, bound), (0, 0.0)) for bound in BUCKETS), strict=True)
        buckets = zip(map(floatToGoString, BUCKETS), accumulate(counts), strict=True)
        metric.add_metric([kind], list(buckets), sum(seconds))
    return metric
