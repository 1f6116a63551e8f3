"""Playing the night against `hotel up`."""

import io
import re
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, redirect_stdout, suppress
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.night.clients import (
    Client,
    RequestFailedError,
    Site,
    SlowClients,
    send_heartbeats,
    upload_large_package,
)
from benchmarks.night.evidence import Evidence, Size
from benchmarks.night.students import PASSWORD, Student
from benchmarks.platform.arena import set_up_django
from tests.e2e.arena import Arena

_PATIENCE_SECONDS = 300
"""After the deadline, the night ends undecided if no build finishes for this long."""


def play_night(size: Size) -> Evidence:
    settings = {
        "HOTEL_DEALS": str(size.deals),
        "HOTEL_TICK_SECONDS": "",
        # A working bot must not fail its trial game because the machine is slow.
        "HOTEL_LIMIT_STARTUP_SECONDS": "60",
        "HOTEL_LIMIT_WALL_SLACK_SECONDS": "60",
    }
    with (
        tempfile.TemporaryDirectory(prefix="hotel-", dir="/tmp") as folder,
        redirect_stdout(io.StringIO()),
        Arena(Path(folder), "--workers", str(size.slots), **settings) as arena,
    ):
        set_up_django(str(arena.data))
        return _play(arena, size)


def _play(arena: Arena, size: Size) -> Evidence:
    from benchmarks.night import database
    from hotel_platform.accounts.services.users import issue_api_token

    site, token = Site(arena.port), issue_api_token("teacher", organiser=True)
    students = [Student(number, size, site) for number in range(size.students)]
    database.create_accounts([student.name for student in students], PASSWORD)
    with ExitStack() as held:
        teacher = held.enter_context(Client(site, f"Token {token}"))
        for student in students:
            held.callback(student.close)
        pool = held.enter_context(ThreadPoolExecutor(2 * size.students + size.slow_clients + 1))
        held.callback(site.over.set)
        slow = SlowClients(site, token, upload_large_package(teacher))
        background = [pool.submit(slow.run, number) for number in range(size.slow_clients)]
        background.append(pool.submit(send_heartbeats, site, *database.create_lease()))
        list(pool.map(Student.log_in, students))

        began = time.time()
        deadline = datetime.fromtimestamp(began + size.seconds, UTC)
        teacher.ask("API call", "PATCH", "/api/v1/ladders/main/seasons/1/", json={"deadline": str(deadline)})
        print(f"Everyone has logged in. The deadline is in {size.seconds:g} s.", file=sys.stderr)
        uploading = [pool.submit(student.upload_all, began) for student in students]
        background += [pool.submit(student.watch) for student in students]
        games = _follow(uploading)

        sleepers = {student.name for student in students if student.is_sleeper}
        jobs, ended = list(database.read_jobs([student.name for student in students], sleepers)), time.time()
        entries = teacher.ask("API call", "GET", "/api/v1/ladders/main/entries/").json()["results"]
    for future in uploading + background:
        with suppress(RequestFailedError):
            future.result()
    return Evidence(
        size=size,
        began_at=began,
        deadline=deadline.timestamp(),
        ended_at=ended,
        requests=site.requests,
        logged_errors=re.findall(r"\b(?:ERROR|CRITICAL)\b.*", arena.said),
        uploads=[upload for student in students for upload in student.uploads],
        entries={
            person: entry["version"] if entry["state"] == "sealed" and not entry["building"] else None
            for entry in entries
            for person in entry["people"]
            if person != "teacher"
        },
        jobs=jobs,
        ladder_games=games,
    )


def _follow(uploading: Sequence[Future[None]]) -> list[tuple[float, int]]:
    """Count the ladder's games until the checks can be decided."""
    from benchmarks.night import database

    games, builds, progress_at = [], 0, time.time()
    while True:
        games.append((time.time(), database.count_ladder_games()))
        is_uploading = not all(future.done() for future in uploading)
        if (finished := database.count_finished_builds()) > builds or is_uploading:
            builds, progress_at = finished, time.time()
        if not is_uploading and (database.is_decided() or time.time() > progress_at + _PATIENCE_SECONDS):
            return games
        if len(games) % 60 == 0:
            print(
                f"{games[-1][0] - games[0][0]:.0f} s: {builds} builds, {games[-1][1]} games", file=sys.stderr
            )
        time.sleep(1)
