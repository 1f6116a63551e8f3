"""Workers that differ in their Python libraries, and what authors are told."""

import io
import zipfile
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from hotel_contracts.jobs import get_private_queue
from hotel_contracts.libraries.offers import Library, Offer
from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Version
from hotel_platform.bots.services.libraries import reroute_waiting_builds
from hotel_platform.jobs.broker import publish_job
from hotel_platform.jobs.models import Job, Worker
from hotel_platform.jobs.selectors import describe_missing_worker
from hotel_platform.ladders.periodic import make_matches
from tests.example_bot import EAGER

PLAIN, RICH = ("python",), ("python", "py:scipy")
USED = {"scipy": "1.17.1"}


def say_hello(arena, name, **libraries):
    extras = tuple(Library(library, version, (library,)) for library, version in libraries.items())
    arena.worker.hello("python", name=name, offer=Offer("3.11.7", "x86_64", Offer().libraries + extras))


def upload(arena, requirements="scipy"):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("bot.py", "import scipy\n" + EAGER)
        archive.writestr("requirements.txt", requirements.encode("utf-16"))
    package = SimpleUploadedFile("bot.zip", data.getvalue())
    receipt = arena.api("ann").post("/api/v1/bots/", {"name": "learned", "package": package}).json()
    return Version.objects.get(pk=receipt["id"]), receipt


def describe(arena, version):
    return arena.api("ann").get(f"/api/v1/versions/{version.pk}/").json()


def list_versions(arena):
    return {
        each["name"]: each["versions"] for each in arena.api().get("/api/v1/libraries/").json()["libraries"]
    }


def age(name, **time):
    Worker.objects.filter(name=name).update(seen_at=timezone.now() - timedelta(**time))


def test_the_arena_lists_what_its_workers_have_through_restarts_and_outages(arena):
    assert list_versions(arena) == {}
    assert "No worker has said yet" in arena.browser().get("/guide/learning/").text
    arena.worker.call("hello", b'{"worker": "old", "runtimes": ["python"], "slots": 1}')
    assert list_versions(arena)["numpy"] == []
    say_hello(arena, "a", scipy="1.17.1")
    say_hello(arena, "b", scipy="1.18.0")
    age("b", minutes=5)
    assert list_versions(arena)["scipy"] == ["1.17.1", "1.18.0"]
    assert "scipy==1.17.1  # Some workers have 1.18.0." in arena.browser().get("/guide/learning/").text
    age("b", minutes=15)
    assert list_versions(arena)["scipy"] == ["1.17.1"]
    Worker.objects.exclude(name="b").delete()
    assert list_versions(arena)["scipy"] == ["1.18.0"]


def test_an_upload_is_warned_until_the_arena_has_its_requirements(arena):
    say_hello(arena, "w", scipy="1.17.1")
    version, receipt = upload(arena, "scipy==1.18.0\r\ntorch\r\n<b>\r\n")
    missing, differing, unread = receipt["warnings"]
    assert "does not have these requirements: torch." in missing
    assert "scipy 1.17.1, not ==1.18.0" in differing
    page = arena.browser("ann").get(version.get_absolute_url()).text
    assert missing in page
    assert "&quot;&lt;b&gt;&quot; in requirements.txt" in page
    assert "torch" not in arena.browser("bob").get(version.get_absolute_url()).text
    say_hello(arena, "w", scipy="1.18.0", torch="2.5")
    assert describe(arena, version)["warnings"] == [unread]


def test_a_bot_is_built_and_played_only_where_its_libraries_are(arena):
    say_hello(arena, "plain")
    say_hello(arena, "rich", **USED)
    version, _ = upload(arena)
    assert arena.worker.claim_next(PLAIN) is None
    arena.worker.run(version.job_id, libraries=USED)
    version.refresh_from_db()
    match = arena.match(version, *arena.house("random"))
    assert arena.worker.claim_next(PLAIN) is None
    assert arena.worker.claim_next(RICH).job == match.job_id
    other = arena.upload("bob")
    assert arena.worker.claim_next(PLAIN).job == other.job_id


def test_a_bot_whose_library_is_removed_rests_until_it_is_back(arena):
    def count_its_matches():
        make_matches()
        return Job.objects.queued().filter(match__entrants__version=version).count()

    # No worker was known at the upload, so only the build can say what the bot uses.
    version, _ = upload(arena)
    arena.worker.run(version.job_id, libraries=USED)
    say_hello(arena, "w")
    assert count_its_matches() == 0
    missing = "No running worker has the library scipy."
    assert missing in describe(arena, version)["message"]
    assert missing in arena.browser("organiser").get("/ladders/main/manage/").text
    for job in Job.objects.queued():
        arena.worker.run(job.pk)
    say_hello(arena, "w", **USED)
    assert count_its_matches() > 0
    assert missing not in arena.browser("organiser").get("/ladders/main/manage/").text


def test_a_match_that_no_worker_can_play_says_so(arena):
    version, _ = upload(arena)
    arena.worker.run(version.job_id, libraries=USED)
    version.refresh_from_db()
    match = arena.match(version, *arena.house("random"))
    Job.objects.update(queued_at=timezone.now() - timedelta(hours=1))
    User.objects.filter(pk=arena.user("organiser").pk).update(is_superuser=True)
    for libraries in ({}, USED):
        say_hello(arena, "w", **libraries)
        for url, text in [
            (match.get_absolute_url(), "all the"),
            ("/organise/operations/", "the library scipy"),
        ]:
            assert (f"No running worker has {text}" in arena.browser("organiser").get(url).text) != bool(
                libraries
            )


@pytest.mark.parametrize(
    ("needed", "lacking"),
    [
        ([], ""),
        (["python", "perl"], ""),
        (["python", "py:torch", "go"], "the go runtime or the library torch"),
        (["python", "py:scipy", "perl"], "the library scipy and the perl runtime together"),
    ],
)
def test_only_what_workers_lack_is_named(needed, lacking):
    message = describe_missing_worker(needed, [{"python", "perl"}, set(RICH)])
    assert message == (lacking and f"No running worker has {lacking}.")


def test_a_build_stops_waiting_for_a_library_that_is_removed(arena):
    say_hello(arena, "w", **USED)
    version, _ = upload(arena)
    reroute_waiting_builds()
    assert arena.worker.claim_next(PLAIN) is None
    say_hello(arena, "w")
    reroute_waiting_builds()
    assert "No running worker" not in describe(arena, version)["message"]
    assert arena.worker.claim_next(PLAIN).job == version.job_id


def test_a_failed_version_gets_a_new_trial_only_when_its_libraries_have_changed(arena):
    say_hello(arena, "w")
    version, _ = upload(arena)
    arena.worker.run(version.job_id, trial=None, build_error="No scipy.", build_log="ImportError")
    assert upload(arena)[1]["status"] == "failed"
    say_hello(arena, "w", **USED)
    receipt = upload(arena)[1]
    assert receipt["status"] == "queued"
    assert not receipt["build_log"]
    assert arena.worker.claim_next(PLAIN) is None
    arena.worker.run(version.job_id, trial=None, build_error="Too old.", libraries=USED)
    assert upload(arena)[1]["message"] == "Too old."
    say_hello(arena, "w", scipy="1.18.0")
    upload(arena)
    arena.worker.run(version.job_id, libraries={"scipy": "1.18.0"})
    version.refresh_from_db()
    assert version.is_current


@pytest.mark.parametrize(("other", "queue"), [({}, get_private_queue("rich")), (USED, "workers.python")])
def test_no_worker_that_lacks_the_library_can_take_the_wake_up(
    arena, settings, socket_folder, start_redis, other, queue
):
    settings.HOTEL_BROKER_URL = f"redis+socket://{socket_folder}/redis.sock"
    redis = start_redis()
    say_hello(arena, "rich", **USED)
    say_hello(arena, "other", **other)
    publish_job(upload(arena)[0].job)
    assert [key.decode() for key in redis.keys("worker*")] == [queue]
