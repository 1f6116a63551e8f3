from datetime import timedelta
from typing import Self

from django.db import models
from django.utils import timezone

from hotel_contracts.jobs import HELLO_SECONDS


class WorkerToken(models.Model):
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["name"], condition=models.Q(revoked_at=None), name="one_live_token"
            )
        ]

    def __str__(self) -> str:
        return self.name


class WorkerQuerySet(models.QuerySet["Worker"]):
    def live(self) -> Self:
        return self.filter(seen_at__gt=timezone.now() - timedelta(seconds=3 * HELLO_SECONDS))


class Worker(models.Model):
    """A worker as it last described itself."""

    token = models.ForeignKey(WorkerToken, models.CASCADE, related_name="workers")
    name = models.CharField(max_length=200)
    runtimes = models.JSONField(default=list, help_text="With a tag for each extra Python library.")
    offer = models.JSONField(default=dict, help_text="What its Python bots can import, as an `Offer`.")
    slots = models.PositiveIntegerField()
    protocol = models.PositiveSmallIntegerField(default=1)
    seen_at = models.DateTimeField()

    objects = WorkerQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["token", "name"], name="one_worker_per_name")]

    def __str__(self) -> str:
        return self.name


class JobState(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    ABANDONED = "abandoned"
    CANCELLED = "cancelled"


UNFINISHED = (JobState.QUEUED, JobState.RUNNING)


class Category(models.TextChoices):
    """The kinds of work that share the workers' slots."""

    BUILD = "build"
    SUPERSEDED_BUILD = "superseded_build"
    LADDER = "ladder"
    FINAL = "final", "Final run or tournament"
    CHALLENGE = "challenge"
    COMPARISON = "comparison"
    REVIEW = "review"
    BOSS = "boss", "Duel with a boss"


class CategoryClock(models.Model):
    """How much of its share a category has used. See `jobs.scheduling`."""

    category = models.CharField(max_length=20, choices=Category, primary_key=True)
    virtual_time = models.FloatField()
    last_start = models.FloatField(help_text="The queue's virtual time when its last job started.")
    served_at = models.DateTimeField()


class JobQuerySet(models.QuerySet["Job"]):
    def queued(self) -> Self:
        return self.filter(state=JobState.QUEUED)

    def running(self) -> Self:
        return self.filter(state=JobState.RUNNING)

    def leased(self) -> Self:
        return self.running().filter(lease_ends_at__gt=timezone.now())

    def expired(self) -> Self:
        return self.running().filter(lease_ends_at__lte=timezone.now())


class Job(models.Model):
    """A build, match or review. Only `jobs.services.lifecycle` changes its state."""

    kind = models.CharField(max_length=20, help_text="A key of hooks.job_handlers.")
    queue = models.TextField(help_text="Its kind, and the runtimes that it needs.")
    category = models.CharField(max_length=20, choices=Category, default=Category.LADDER)
    owners = models.JSONField(default=list, help_text="Who is charged for each entrant. Empty is nobody.")
    seconds = models.JSONField(default=list, help_text="Each entrant's slot time, if the worker reports it.")
    state = models.CharField(max_length=20, choices=JobState, default=JobState.QUEUED)
    attempt = models.PositiveIntegerField(default=0, help_text="The number of claims so far.")
    failures = models.PositiveIntegerField(default=0, help_text="Attempts that count towards giving up.")
    last_error = models.TextField(blank=True, help_text="For organisers: it may describe a worker's machine.")
    token = models.ForeignKey(WorkerToken, models.PROTECT, null=True, related_name="jobs", db_index=False)
    worker = models.CharField(max_length=200, blank=True)
    excused = models.BooleanField(default=False, help_text="The storage failed the current attempt.")
    games_done = models.PositiveIntegerField(default=0)
    queued_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    lease_ends_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["state", "kind"]),
            models.Index(
                fields=["category", "finished_at"],
                condition=models.Q(finished_at__isnull=False),
                name="ended_jobs_of_category",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.kind} job {self.pk}"

    @property
    def is_finished(self) -> bool:
        return self.state not in UNFINISHED


class Measure(models.TextChoices):
    ATTEMPTS = "attempts"
    FAULTS = "faults"
    WAIT = "wait"
    TIME = "time"


class Tally(models.Model):
    """A running total. Each worker has its own rows, so that workers never wait for each other's locks."""

    measure = models.CharField(max_length=20, choices=Measure)
    kind = models.CharField(max_length=20, help_text="Of job.")
    worker = models.CharField(max_length=200, blank=True)
    label = models.CharField(max_length=20, help_text="An outcome, a kind of fault, or a bound in seconds.")
    count = models.PositiveBigIntegerField()
    seconds = models.FloatField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["measure", "kind", "worker", "label"], name="one_tally")
        ]
