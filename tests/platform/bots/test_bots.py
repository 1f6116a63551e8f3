import io
import zipfile
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from hotel_contracts.jobs import FaultReport
from hotel_contracts.limits import MIB, Limits
from hotel_contracts.packages import pack
from hotel_engine import FaultKind
from hotel_platform.bots.models import Bot, StoredPackage, Version
from hotel_platform.bots.services.uploads import submit_version
from hotel_platform.core.errors import RefusedError
from hotel_platform.hooks import job_handlers
from hotel_platform.jobs.models import Job, Worker
from hotel_platform.teams.services import create_team
from tests.platform.arena import BOT_SOURCE, make_bot_file
from tests.platform.fake_worker import make_build_report

CRASH = FaultReport(0, 0, FaultKind.NO_START, "ModuleNotFoundError: No module named 'torch'")
PRIVATE = {"message", "uploads", "build_command", "build_log", "run_command", "trial_log"}


def submit(client, name="eager", package=None):
    return client.post("/api/v1/bots/", {"name": name, "package": package or make_bot_file()})


def get_version_json(arena, version, reader="ann"):
    return arena.api(reader).get(f"/api/v1/versions/{version.pk}/").json()


def test_an_upload_is_queued_built_and_ready(arena):
    response = submit(arena.api("ann"))
    version = Version.objects.get(pk=response.json()["id"])
    expected = {"bot": version.bot_id, "name": "eager", "number": 1, "language": "python", "status": "queued"}
    assert response.status_code == 201
    assert response.json().items() >= expected.items()
    assert response.json()["url"] == f"http://testserver/versions/{version.pk}/"
    assert version.job.queue == "build.python"

    arena.worker.hello("python")
    spec = arena.worker.claim(version.job_id)
    assert spec.digest == response.json()["digest"]
    assert get_version_json(arena, version)["status"] == "building"
    arena.worker.report(version.job_id, spec, make_build_report(spec))
    ready = {"status": "ready", "message": "", "run_command": "python bot.py", "trial_log": "said hello\n"}
    assert get_version_json(arena, version).items() >= ready.items()
    assert Bot.objects.get(name="eager").current == version


def test_the_same_content_in_another_archive_format_is_the_same_version(arena):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr("my bot/bot.py", f"{BOT_SOURCE}# \n".replace("\n", "\r\n"))
    first = submit(arena.api("ann"))
    again = submit(arena.api("ann"), "Eager", SimpleUploadedFile("bot.zip", archive.getvalue()))
    assert (again.status_code, again.json()["id"]) == (200, first.json()["id"])
    assert Job.objects.count() == 1


def test_two_owners_may_use_one_name_and_the_file_is_stored_once(arena, settings):
    assert submit(arena.api("ann")).json()["bot"] != submit(arena.api("bob")).json()["bot"]
    assert len(list(settings.MEDIA_ROOT.glob("packages/*"))) == 1


def test_uploading_earlier_content_brings_that_version_back(arena):
    first = arena.ready(mark="1")
    arena.ready(mark="2")
    assert arena.upload(mark="1").bot.current == first


def test_the_last_upload_plays_in_whatever_order_the_builds_finish(arena):
    first, second = arena.upload(mark="1"), arena.upload(mark="2")
    arena.worker.run(second.job_id)
    arena.worker.run(first.job_id)
    assert Bot.objects.get(name="eager").current == second


def test_a_failed_trial_shows_the_author_the_error_and_leaves_the_previous_version_playing(arena):
    good, bad = arena.ready(), arena.upload(mark="bad")
    arena.worker.run(bad.job_id, faults=[CRASH], tail="Traceback <b>\0")
    seen = get_version_json(arena, bad)
    assert (seen["status"], seen["trial_log"]) == ("failed", "Traceback <b>\ufffd")
    assert seen["message"] == f"The bot did not start in its trial game. {CRASH.detail}"
    page = arena.browser("ann").get(bad.get_absolute_url()).text
    assert all(text in page for text in ("No module named", "$ python bot.py", "Traceback &lt;b&gt;"))
    assert Bot.objects.get(name="eager").current == good


def test_a_failed_build_shows_its_command_and_both_ends_of_a_long_log(arena):
    version, log = arena.upload(), f"first error{'.' * MIB}last line"
    failed = {"build_command": "g++ bot.cpp", "build_log": log, "build_error": "It exited with 1."}
    arena.worker.run(version.job_id, program=None, trial=None, **failed)
    seen = get_version_json(arena, version)
    assert (seen["status"], seen["message"], seen["build_command"]) == (
        "failed",
        "It exited with 1.",
        "g++ bot.cpp",
    )
    assert seen["build_log"].startswith("first error")
    assert seen["build_log"].endswith("last line")
    assert len(seen["build_log"]) < MIB / 4


@pytest.mark.parametrize(
    ("reader", "allowed"), [(None, False), ("bob", False), ("ann", True), ("organiser", True)]
)
def test_logs_and_source_are_for_the_owner_and_organisers_alone(arena, reader, allowed):
    version = arena.upload()
    arena.worker.run(version.job_id, faults=[CRASH], tail="private words")
    assert PRIVATE & set(get_version_json(arena, version, reader)) == (PRIVATE if allowed else set())
    page = arena.browser(reader).get(version.get_absolute_url()).text
    assert ("private words" in page, "torch" in page) == (allowed, allowed)
    for client, prefix in ((arena.browser(reader), ""), (arena.api(reader), "/api/v1")):
        source = client.get(f"{prefix}/versions/{version.pk}/package/")
        assert (source.status_code == 200 and source.getvalue().startswith(b"PK")) == allowed


@pytest.mark.parametrize(
    ("name", "content", "error"),
    [
        ("house:random", BOT_SOURCE.encode(), "A bot's name is"),
        ("<script>", BOT_SOURCE.encode(), "A bot's name is"),
        ("x" * 41, BOT_SOURCE.encode(), "A bot's name is"),
        ("", BOT_SOURCE.encode(), "name: This field may not be blank."),
        ("eager", b"PK\x03\x04 cut off", "zip"),
    ],
)
def test_a_refused_upload_names_the_cause_and_changes_nothing(arena, name, content, error):
    playing = arena.ready()
    response = submit(arena.api("ann"), name, SimpleUploadedFile("bot.py", content))
    assert response.status_code == 400
    assert error in response.json()["detail"]
    assert Bot.objects.get(house="").current == playing
    assert StoredPackage.objects.count() == 1


def test_an_upload_needs_a_user_and_a_file(arena):
    assert submit(arena.api()).status_code == 401
    assert "package: No file" in arena.api("ann").post("/api/v1/bots/", {"name": "eager"}).json()["detail"]


def test_an_owner_has_a_daily_quota_over_all_their_bots(arena, settings):
    settings.HOTEL_UPLOADS_PER_DAY = 2
    submit(arena.api("ann"), "one", make_bot_file("1"))
    submit(arena.api("ann"), "two", make_bot_file("2"))
    refused = submit(arena.api("ann"), "three", make_bot_file("3"))
    assert (refused.status_code, "Try again in 1 day" in refused.json()["detail"]) == (429, True)
    assert StoredPackage.objects.count() == 2
    assert submit(arena.api("ann"), "one", make_bot_file("1")).status_code == 200
    assert submit(arena.api("bob")).status_code == 201
    Version.objects.update(created_at=timezone.now() - timedelta(hours=25))
    assert submit(arena.api("ann"), "three", make_bot_file("3")).status_code == 201


@pytest.mark.parametrize(
    ("path", "length"), [("/api/v1/bots/", 51 * MIB), ("/bots/upload/", 51 * MIB), ("/accounts/login/", MIB)]
)
def test_an_oversized_body_is_refused_before_it_is_read(arena, path, length):
    body = io.BytesIO(b"unread")
    response = arena.browser("ann").post(path, CONTENT_LENGTH=str(length), **{"wsgi.input": body})
    assert (response.status_code, body.tell()) == (413, 0)
    assert "too large" in response.text


def test_the_author_is_told_when_no_live_worker_has_the_runtime(arena):
    version = arena.upload()
    assert "No worker is running" in get_version_json(arena, version)["message"]
    arena.worker.hello("javascript")
    assert "No running worker has the python runtime" in get_version_json(arena, version)["message"]
    arena.worker.hello("python", name="other")
    assert get_version_json(arena, version)["message"] == "Waiting for a worker to build it."
    Worker.objects.filter(name="other").update(seen_at=timezone.now() - timedelta(minutes=5))
    assert "python runtime" in get_version_json(arena, version)["message"]


def test_an_abandoned_build_fails_visibly_and_the_same_upload_tries_again(arena):
    version = arena.upload()
    arena.worker.fail(version.job_id, 5)
    assert get_version_json(arena, version)["status"] == "failed"
    assert "5 attempts" in get_version_json(arena, version)["message"]
    assert arena.ready() == version
    assert get_version_json(arena, version)["status"] == "ready"


def test_matches_run_the_program_that_the_build_uploaded(arena, tmp_path):
    (tmp_path / "bot.py").write_text(f"{BOT_SOURCE}# built")
    program = pack(tmp_path / "bot.py", tmp_path / "program.zip", Limits())
    version = arena.upload()
    spec = arena.worker.claim(version.job_id)
    report, path = make_build_report(spec, program=program.digest), f"jobs/{version.job_id}/1/program"
    assert arena.worker.report(version.job_id, spec, report).status_code == 400
    assert arena.worker.call(path, b"not a zip", "PUT").status_code == 400
    assert arena.worker.call(path, program.path.read_bytes(), "PUT").status_code == 204
    assert arena.worker.report(version.job_id, spec, report).status_code == 204

    version.refresh_from_db()
    job = arena.match(version, *arena.house("random")).job
    assert program.digest in [getattr(each, "digest", None) for each in arena.worker.claim(job.pk).entrants]
    fetched = arena.worker.call(f"jobs/{job.pk}/1/packages/{program.digest}", method="GET")
    assert fetched.getvalue() == program.path.read_bytes()


def test_an_invalid_trial_game_is_refused(arena):
    version = arena.upload()
    spec = arena.worker.claim(version.job_id)
    report = make_build_report(spec)
    report.trial.steps.pop()
    assert arena.worker.report(version.job_id, spec, report).status_code == 400
    assert get_version_json(arena, version)["status"] == "building"


def test_bots_are_filtered_by_the_name_of_their_user_or_team(arena):
    own, team = arena.upload(), create_team("Owls", by=arena.user("ann"))
    shared = submit_version("shared", make_bot_file(), team=team.name, by=arena.user("ann")).version
    for owner, version in (("ANN", own), ("owls", shared)):
        found = arena.api().get("/api/v1/bots/", {"owner": owner}).json()["results"]
        assert [bot["id"] for bot in found] == [version.bot_id]


def test_only_a_build_may_upload_a_program(arena, tmp_path):
    with pytest.raises(RefusedError, match="Only a build"):
        job_handlers["match"](arena.match().job).check_program(tmp_path)
