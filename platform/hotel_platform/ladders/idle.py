"""Finding out, at a cost that does not grow with a ladder, that its matchmaking has nothing new to do."""

import math
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from datetime import timedelta
from typing import Final

from auditlog.models import LogEntry
from django.db.models import Count
from django.utils import timezone

from hotel_platform.jobs.models import UNFINISHED, Job, Worker
from hotel_platform.ladders.models import Season, Wakeup

# Work is repeated now and then whatever the signs say, which catches changes made in the admin shell.
_MIN_REPEAT_SECONDS: Final = 60.0
_REPEAT_SECONDS_PER_CPU_SECOND: Final = 1000
_WAKEUP_LIFETIME: Final = timedelta(minutes=1)

# These are built once, because building a query takes longer than running it.
_WAKEUPS = Wakeup.objects.values_list("pk", flat=True)
_LAST_AUDITED = LogEntry.objects.order_by("-pk").values_list("pk", flat=True)[:1]
_JOB_COUNTS = (
    Job.objects.filter(state__in=UNFINISHED).values_list("match__contest", "state").annotate(Count("pk"))
)
_SEASONS = Season.objects.running().values_list(
    *("pk", "contest", "final_contest", "contest__revision", "final_contest__revision"),
    *("fitted_revision", "phase", "is_paused", "matched_at", "podium_round"),
)


@dataclass(frozen=True)
class Signs:
    """Values that change whenever there may be something to do. They mean nothing else."""

    arena: object
    seasons: dict[int, object]
    """For each running season, by id. Each includes `arena`."""


def read_signs() -> Signs:
    """Authors leave a `Wakeup`, organisers an entry in the audit trail, and results a new revision."""
    jobs = list(_JOB_COUNTS.all())
    workers = list(Worker.objects.live().order_by("pk").values_list("slots", "runtimes"))
    arena = frozenset(_WAKEUPS.all()), tuple(_LAST_AUDITED.all())
    seasons: dict[int, object] = {}
    for row in _SEASONS.all():
        own_jobs = frozenset(counted for counted in jobs if counted[0] and counted[0] in row[1:3])
        seasons[row[0]] = arena, workers, row, own_jobs
    return Signs(arena, seasons)


def delete_old_wakeups() -> None:
    """Deleting one changes the signs too, so a scheduler that has not seen it yet still wakes."""
    old = Wakeup.objects.filter(created_at__lt=timezone.now() - _WAKEUP_LIFETIME)
    if old.exists():
        old.delete()


class IdleGuard:
    """Remembers, for one scheduler, the signs under which each piece of work was last done."""

    def __init__(self) -> None:
        self._done: dict[Hashable, tuple[object, float]] = {}

    def run(self, key: Hashable, signs: object, work: Callable[[], float]) -> None:
        """Do the work if its signs have changed or it is due. It returns the seconds until it is next due."""
        last_signs, due = self._done.get(key, (None, -math.inf))
        if signs == last_signs and time.monotonic() < due:
            return
        started = time.thread_time()
        wait = work()
        repeat = max(_MIN_REPEAT_SECONDS, _REPEAT_SECONDS_PER_CPU_SECOND * (time.thread_time() - started))
        self._done[key] = signs, time.monotonic() + min(wait, repeat)
