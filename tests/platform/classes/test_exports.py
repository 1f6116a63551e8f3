import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from hotel_contracts.jobs import FaultReport
from hotel_engine import FaultKind
from hotel_platform.bots.services.uploads import submit_version
from hotel_platform.bots.services.versions import bench
from hotel_platform.ladders.models import Standing
from tests.platform.arena import BOT_SOURCE


def upload_broken(arena, owner, mark="broken"):
    version = arena.upload(owner, mark=mark)
    arena.worker.run(version.job_id, faults=[FaultReport(0, 0, FaultKind.CRASH, "No module named torch.")])
    return version


def download_sources(course):
    return zipfile.ZipFile(
        io.BytesIO(b"".join(course.teacher.get(f"{course.path}sources.zip").streaming_content))
    )


def list_programs(archive):
    return [name for name in archive.namelist() if name.endswith(".py")]


def test_each_student_has_one_row_that_says_how_far_they_are_and_why(course, arena):
    course.enrol("name,id\nNever Seen,007\n")
    for name in ("idle", "waiting", "failed", "benched", "good"):
        course.join(name)
    upload_broken(arena, "failed")
    bench(arena.ready("benched").pk, "It hangs.")
    good = arena.ready("good")
    upload_broken(arena, "good")
    arena.play_ladder(2)
    arena.upload("waiting")

    rows = course.results()
    assert {name: row["status"] for name, row in rows.items()} == {
        "never.s": "no_login",
        "idle": "no_upload",
        "waiting": "building",
        "failed": "failed",
        "benched": "benched",
        "good": "working",
    }
    assert ("torch" in rows["failed"]["why"], "worker" in rows["waiting"]["why"]) == (True, True)
    assert (rows["benched"]["why"], rows["never.s"]["student_id"], rows["idle"]["rating"]) == (
        "It hangs.",
        "007",
        "",
    )
    standing = Standing.objects.get(version=good)
    assert float(rows["good"]["rating"]) == round(standing.rating, 3)
    assert [rows["good"][key] for key in ("version", "uploads", "class_rank")] == ["1", "2", "1"]
    behind = course.teacher.get(f"{course.path}?show=behind").text
    assert ("Idle" in behind, "Good" in behind) == (True, False)

    Standing.objects.update(fault_rate=0.75)
    assert course.results()["good"]["why"] == "It faults in 75% of its games."
    arena.season.ladder.benches.create(version=good, reason="It kept faulting.")
    assert [course.results()["good"][key] for key in ("status", "why")] == ["benched", "It kept faulting."]


def test_the_version_that_is_ranked_is_marked_even_after_a_later_upload(course, arena):
    course.join("ann")
    arena.ready("ann")
    arena.play_ladder(2)
    arena.ready("ann", mark="after the deadline")
    row = course.results()["ann"]
    assert (row["version"], bool(row["rating"])) == ("1", True)
    assert [name.split("/")[1] for name in list_programs(download_sources(course))] == [
        "eager v1",
        "eager v2",
    ]


def test_names_stay_text_in_pages_and_spreadsheets(course):
    course.join("ann", '=HYPERLINK("x")<img src=x>', allows_reset="on")
    assert course.results()["ann"]["name"].startswith("'=")
    for page in (
        course.teacher.get(course.path),
        course.link_for("ann"),
        course.preview("name\n<img src=x>\n"),
    ):
        assert ("&lt;img src=x&gt;" in page.text, "<img src=x" in page.text) == (True, False)


def test_the_zip_holds_everyones_files_under_paths_that_are_safe_anywhere(course, arena):
    course.join("..", "../../C:\\evil")
    course.join("bob")
    course.join("idle")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("bot.py", BOT_SOURCE)
        archive.writestr("lib/aux.py", "x = 1")
    submit_version("con", SimpleUploadedFile("bot.zip", packed.getvalue()), by=arena.user(".."))
    arena.ready("bob")
    upload_broken(arena, "bob")
    arena.ready("outsider")

    archive = download_sources(course)
    assert list_programs(archive) == [
        "_.._C__evil (..)/con v1 (queued)/bot.py",
        "_.._C__evil (..)/con v1 (queued)/lib/_aux.py",
        "Bob (bob)/eager v1/bot.py",
        "Bob (bob)/eager v2 (failed)/bot.py",
    ]
    assert archive.read(archive.namelist()[0]).decode() == BOT_SOURCE
    assert archive.read("MISSING.txt") == b"Idle (idle): no upload\n"


def test_a_file_lost_from_storage_is_named_and_spoils_nothing_else(course, arena):
    course.join("ann")
    course.join("bob")
    lost = arena.upload("ann").package.file
    lost.storage.delete(lost.name)
    arena.upload("bob")
    archive = download_sources(course)
    assert (archive.testzip(), list_programs(archive)) == (None, ["Bob (bob)/eager v1 (queued)/bot.py"])
    assert b"Ann (ann): eager v1 could not be read" in archive.read("MISSING.txt")


@pytest.mark.sqlite_only
def test_the_number_of_queries_does_not_grow_with_the_class(course, arena):
    def queries(*names):
        for name in names:
            course.join(name)
            arena.ready(name)
            course.join(f"{name}-waits")
            arena.upload(f"{name}-waits")
        course.enrol("name\n" + "\n".join(f"{name} Roster" for name in names))
        counts = []
        pages = [course.path + end for end in ("", "results.csv", "sources.zip", "settings/")]
        for path in [*pages, f"/api/v1{course.path}members/", "/organise/", "/accounts/"]:
            with CaptureQueriesContext(connection) as captured:
                assert course.teacher.get(path).getvalue()
            counts.append(len(captured))
        with CaptureQueriesContext(connection) as captured:
            course.teacher.post(f"{course.path}links/")
        return [*counts, len(captured)]

    assert queries("ann") == queries("bob", "cyd", "dan")
