"""A refit of 1,000 versions from the database to stored standings, at 10,000 matches and at 100,000.

    python -m benchmarks.platform.refit

It runs on SQLite without WAL, where a reader holds up every writer and a writer every reader. The refit has a
process of its own, as in an arena, while this one asks for the leaderboard and reports matches. Exits with 1
if ten times the matches take over 12 times the CPU time, or the refit's process ever holds 1 GiB. Linux only.
"""

import os
import re
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any

import django

VERSIONS = 1000
MATCHES = 100_000
RUNS = 3


@dataclass(frozen=True)
class Cost:
    seconds: float
    """Of CPU time, as is `write_seconds`: the transaction that stores the standings."""
    write_seconds: float
    peak_mib: float


def timed_refit() -> Cost:
    from django.db import connection

    from hotel_platform.ladders.models import Season
    from hotel_platform.ladders.services.ratings import refit_season
    from hotel_platform.matches.services import mark_standings_stale

    season, began = Season.objects.get(), [0.0]

    def note_begin(execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        if sql.startswith("BEGIN"):
            began.append(time.process_time())
        return execute(sql, *rest)

    mark_standings_stale(season.contest_id)
    start = time.process_time()
    with connection.execute_wrapper(note_begin):
        refit_season(season)
    end = time.process_time()
    assert season.standings.leaderboard().count() == VERSIONS
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return Cost(end - start, end - began[-1], int(peak) / 1024)


class Traffic:
    """Asks for the leaderboard and reports a short match, in turn, and keeps how long each took."""

    def __init__(self) -> None:
        self.pages: list[float] = []
        self.reports: list[float] = []

    def step(self) -> None:
        from django.test import Client

        from hotel_engine import load_ruleset
        from hotel_platform.ladders.models import Season
        from hotel_platform.matches.services import create_match, store_ruleset
        from tests.platform.arena import make_worker
        from tests.platform.fake_worker import make_match_report

        season, worker = Season.objects.get(), make_worker()
        table = [entry.version for entry in season.entries.exclude(version__bot__house="")[:4]]
        rules = store_ruleset(replace(load_ruleset(), name="short", max_turns=20))
        job = create_match(table, ruleset=rules, deals=1, contest=season.contest).job_id
        order = worker.claim(job)
        report, start = make_match_report(order), time.perf_counter()
        assert worker.report(job, order, report).status_code == 204
        reported = time.perf_counter()
        assert Client().get("/ladders/main/").status_code == 200
        self.reports.append(reported - start)
        self.pages.append(time.perf_counter() - reported)

    def __str__(self) -> str:
        parts = [("page", self.pages), ("report", self.reports)]
        return ", ".join(f"{name} {median(own):.2f} s (longest {max(own):.2f} s)" for name, own in parts)


def measure() -> bool:
    from django.core.management import call_command
    from django.db import connection

    from benchmarks.platform.bulk_data import add_authors, add_matches
    from hotel_platform.arena.services.setup import bootstrap
    from hotel_platform.ladders.models import Season

    call_command("migrate", verbosity=0)
    assert connection.cursor().execute("PRAGMA journal_mode").fetchone() == ("delete",)
    bootstrap()
    season, costs = Season.objects.get(), []
    add_authors(season, VERSIONS)
    with ProcessPoolExecutor(1, get_context("spawn"), initializer=django.setup) as scheduler:
        for total, more in ((MATCHES // 10, MATCHES // 10), (MATCHES, MATCHES - MATCHES // 10)):
            add_matches(season, more)
            runs = [scheduler.submit(timed_refit).result() for _ in range(RUNS)]
            costs.append(min(run.seconds for run in runs))
            write, peak = max(run.write_seconds for run in runs), runs[-1].peak_mib
            print(f"{total:,} matches: {costs[-1]:.2f} s, {write:.2f} s of it writing; peak {peak:.0f} MiB")
        Traffic().step()  # Imports and templates are loaded once.
        during, without, refitting = Traffic(), Traffic(), scheduler.submit(timed_refit)
        while not refitting.done():
            during.step()
        refitting.result()
    for _ in during.pages:
        without.step()
    print(f"Ratio of CPU times: {costs[1] / costs[0]:.1f} (at most 12)")
    print(f"Wall time of {len(during.pages)} each during a refit: {during}")
    print(f"And of as many with no refit: {without}")
    return costs[1] <= 12 * costs[0] and peak < 1024


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="hotel-refit-") as folder:
        for name in [name for name in os.environ if name.startswith("HOTEL_")]:
            del os.environ[name]  # Whatever arena the shell is set up for, it is not this one.
        os.environ |= {
            "DJANGO_SETTINGS_MODULE": "hotel_platform.settings",
            "HOTEL_DATA": folder,
            "HOTEL_URL": "http://testserver",
            "HOTEL_LOG_LEVEL": "WARNING",
            "OPENBLAS_NUM_THREADS": "1",
        }
        django.setup()
        raise SystemExit(not measure())


if __name__ == "__main__":
    main()
