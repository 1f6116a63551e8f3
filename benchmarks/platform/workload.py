"""Filling a running arena's queue. Import it once Django is set up."""

import time
from collections.abc import Sequence

from django.core.files.uploadedfile import SimpleUploadedFile

from benchmarks.referee.sittings import INSTANT_BOT
from hotel_platform.accounts.services.users import get_or_create_user
from hotel_platform.bots.models import Version
from hotel_platform.bots.services.uploads import submit_version
from hotel_platform.jobs.models import UNFINISHED, Job, JobState
from hotel_platform.ladders.models import Season
from hotel_platform.matches.models import Entrant
from hotel_platform.matches.services import create_match

_PATIENCE_SECONDS = 600


def instant_bots() -> list[Version]:
    """Four uploads, each by its own author. A worker must be running, to build them."""
    versions = []
    for name in ("ann", "ben", "cat", "dan"):
        upload = SimpleUploadedFile("bot.py", f"{INSTANT_BOT}# {name}\n".encode())
        author = get_or_create_user(name, organiser=False)
        versions.append(submit_version(f"instant-{name}", upload, by=author).version.pk)
    _finished(list(Version.objects.filter(pk__in=versions).values_list("job", flat=True)))
    return list(Version.objects.filter(pk__in=versions))


def house_bots(*names: str) -> list[Version]:
    return [Version.objects.get(current_of__house=name) for name in names]


def play(table: Sequence[Version], matches: int, deals: int = 8) -> list[Job]:
    """Queue rated matches all at once, so that no slot waits for one, and wait for their results."""
    season = Season.objects.get()
    made = [
        create_match(table, ruleset=season.ladder.ruleset, deals=deals, contest=season.contest)
        for _ in range(matches)
    ]
    jobs = _finished([match.job_id for match in made])
    assert not Entrant.objects.filter(faults__gt=0).exists(), "A bot had a fault."
    return jobs


def _finished(ids: list[int]) -> list[Job]:
    jobs, deadline = Job.objects.filter(pk__in=ids), time.monotonic() + _PATIENCE_SECONDS
    while jobs.filter(state__in=UNFINISHED).exists():
        assert time.monotonic() < deadline, "The worker does not finish its jobs."
        time.sleep(0.5)
    for job in jobs:
        assert (job.state, job.attempt) == (JobState.DONE, 1), f"{job}: {job.last_error}"
    return list(jobs)
