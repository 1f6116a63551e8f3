"""Playing the night against `hotel up`."""

import io
import re
import sys
import tempfile
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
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
from benchmarks.platform.arena import pause_ladder, set_up_django
from tests.e2e.arena import Arena

_SEASONS = "/api/v1/ladders/main/seasons/"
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
        pause_ladder()  # Until everyone has logged in, its house bots would only use up CPU.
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
        pool = held.enter_context(ThreadPoolExecutor(2 * size.students + size.slow_clients + 2))
        held.callback(site.over.set)
        slow = SlowClients(site, token, upload_large_package(teacher))
        background = [pool.submit(slow.run, number) for number in range(size.slow_clients)]
        background.append(pool.submit(send_heartbeats, site, *database.create_lease()))
        list(pool.map(Student.log_in, students))

        began = time.time()
        teacher.ask("API call", "POST", _SEASONS, json={"step": "resume"})
        print(f"Everyone has logged in. The deadline is in {size.seconds:g} s.", file=sys.stderr)
        uploading = [pool.submit(student.upload_in_time, began) for student in students]
        background += [pool.submit(student.watch) for student in students]

        def keep_deadline() -> None:
            if size.is_scheduled:
                schedule = {"deadline": str(datetime.fromtimestamp(began + size.seconds, UTC))}
                teacher.ask("API call", "PATCH", f"{_SEASONS}1/", json=schedule)
                site.sleep_until(began + size.seconds)
            wait(uploading)
            if not size.is_scheduled:
                teacher.ask("API call", "POST", _SEASONS, json={"step": "freeze"})
            for student in students:
                if student.uploads_late and not site.over.is_set():
                    with suppress(RequestFailedError):
                        student.upload(3)

        games = _follow(pool.submit(keep_deadline))
        deadline = teacher.ask("API call", "GET", f"{_SEASONS}1/").json()["deadline"]

        sleepers = {student.name for student in students if student.is_sleeper}
        jobs, ended = list(database.read_jobs([student.name for student in students], sleepers)), time.time()
        entries = teacher.ask("API call", "GET", "/api/v1/ladders/main/entries/").json()["results"]
    for future in uploading + background:
        with suppress(RequestFailedError):
            future.result()
    return Evidence(
        size=size,
        began_at=began,
        deadline=datetime.fromisoformat(deadline).timestamp(),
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


def _follow(uploading: Future[None]) -> list[tuple[float, int]]:
    """Count the ladder's games until the checks can be decided."""
    from benchmarks.night import database

    games, builds, progress_at = [], 0, time.time()
    while True:
        games.append((time.time(), database.count_ladder_games()))
        is_uploading = not uploading.done()
        if (finished := database.count_finished_builds()) > builds or is_uploading:
            builds, progress_at = finished, time.time()
        if not is_uploading:
            uploading.result()  # The night cannot be judged if the deadline was not set.
            if database.is_decided() or time.time() > progress_at + _PATIENCE_SECONDS:
                return games
        if len(games) % 60 == 0:
            print(
                f"{games[-1][0] - games[0][0]:.0f} s: {builds} builds, {games[-1][1]} games", file=sys.stderr
            )
        time.sleep(1)
