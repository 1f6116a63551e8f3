"""A worker of release 0.1.0 cannot open the package of a line bot, so it never gets one."""

import io
import zipfile

from django.core.files.uploadedfile import SimpleUploadedFile

from hotel_contracts.jobs import LINES_TAG
from hotel_platform.bots.models import Version
from hotel_platform.jobs.broker import _needs_job_ids
from hotel_platform.jobs.models import Worker


def test_a_line_bot_waits_for_a_worker_with_the_bridge_and_its_author_is_told(arena):
    def get_message():
        return arena.api("ann").get(f"/api/v1/versions/{version.pk}/").json()["message"]

    def is_offered_to_old_workers(job):
        return _needs_job_ids(list(Worker.objects.all()), job.queue)

    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("bot.py", "print('@ready')")
        archive.writestr("bot.toml", 'protocol = "lines"')
    arena.worker.hello("python", name="old", protocol=1)
    package = SimpleUploadedFile("bot.zip", data.getvalue())
    receipt = arena.api("ann").post("/api/v1/bots/", {"name": "lines", "package": package}).json()
    version = Version.objects.get(pk=receipt["id"])
    assert "No running worker has the line protocol of release 0.2.0." in get_message()
    assert not is_offered_to_old_workers(version.job)

    arena.worker.hello("python", LINES_TAG, name="new")
    assert "No running worker" not in get_message()
    arena.worker.run(version.job_id)
    version.refresh_from_db()
    match = arena.match(version, *arena.house("random"))
    assert not is_offered_to_old_workers(match.job)
    assert arena.worker.claim_next(["python"]) is None
    assert arena.worker.claim_next(["python", LINES_TAG]).job == match.job_id
    assert is_offered_to_old_workers(arena.upload("bob").job)
