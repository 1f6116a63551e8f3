"""How well the report of similar code tells copies from independent bots, and how long a class's takes."""

import os
import time
from pathlib import Path
from random import Random

from benchmarks.platform.arena import temporary_database

STUDENTS, VERSIONS, COPIES, SEEDS = 200, 4, 10, 3


def measure_corpus() -> None:
    from hotel_platform.similarity.selectors.scope import get_published
    from tests.platform.similarity.disguises import measure

    for half in ("tuning", "held_out"):
        runs = [measure(half, get_published(), seed) for seed in range(SEEDS)]
        copies = sorted((score, name) for scores, _ in runs for name, score in scores.items())
        highest = max((score, pair) for pair, score in runs[0][1].items())
        print(
            f"{half}: of {len(copies)} copies the lowest is {copies[0]}. The highest other pair is {highest}."
        )


def write_versions(name: str, text: str, rng: Random) -> list[str]:
    """A bot of the corpus that grows by 20 random functions in each version."""
    from tests.platform.similarity.disguises import make_filler

    versions = []
    for _ in range(VERSIONS):
        text += "\n" + make_filler(name, rng.random(), functions=20)
        versions.append(text)
    return versions


def measure_class() -> bool:
    from django.core.files.uploadedfile import SimpleUploadedFile

    from hotel_platform.accounts.services.users import get_or_create_user
    from hotel_platform.bots.services.uploads import submit_version
    from hotel_platform.classes.services.membership import create_class, join_class
    from hotel_platform.similarity.selectors.scope import get_published
    from hotel_platform.similarity.services import make_requested_reports, request_report
    from tests.platform.similarity.disguises import disguise, load_bots, make_project, zip_files

    teacher, rng = get_or_create_user("teacher", organiser=True), Random(0)
    room, bots = create_class("Large", by=teacher), [*(load_bots("tuning") | load_bots("held_out")).items()]

    def upload(student: int, files: dict[str, str]) -> None:
        file = SimpleUploadedFile("bot.zip", zip_files(files).read())
        submit_version("bot", file, by=get_or_create_user(f"s{student}", organiser=False))

    def report(title: str) -> float:
        began, used = time.monotonic(), sum(os.times()[:4])
        request_report(room, by=teacher)
        make_requested_reports()
        found = request_report(room, by=teacher)
        seconds, wall = sum(os.times()[:4]) - used, time.monotonic() - began
        print(f"{title}: {found.versions} versions in {seconds:.1f} s of CPU time, and {wall:.1f} s in all.")
        return seconds

    latest = []
    for student in range(STUDENTS):
        join_class(
            room, get_or_create_user(f"s{student}", organiser=False), name=f"s{student}", allows_reset=False
        )
        name, text = bots[student % len(bots)]
        for version in write_versions(name, text, rng):
            upload(student, make_project(name, version))
        latest.append((name, version))
    sizes = [len(text) for _, text in latest]
    languages = {Path(name).suffix for name, _ in latest}
    print(f"{STUDENTS} bots in {len(languages)} languages, of {sum(sizes) // STUDENTS:,} bytes each.")
    get_published.cache_clear()
    seconds = report("The first report")
    for student in range(COPIES):
        upload(STUDENTS - 1 - student, disguise(*latest[student], seed=0))
    report(f"After {COPIES} more uploads")
    pairs = {(pair.first.username, pair.second.username) for pair in request_report(room, by=teacher).pairs}
    found = sum((f"s{student}", f"s{STUDENTS - 1 - student}") in pairs for student in range(COPIES))
    print(f"{found} of those {COPIES} copies are listed. The load is {os.getloadavg()[0]:.1f}.")
    return seconds < 60 and found == COPIES


if __name__ == "__main__":
    with temporary_database():
        measure_corpus()
        raise SystemExit(0 if measure_class() else 1)
