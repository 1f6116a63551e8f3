"""Each upload is answered with its digest and time."""

from datetime import datetime

from hotel_platform.bots.models import Upload, Version
from tests.platform.arena import make_bot_file


def format_time(upload):
    return f"{upload.uploaded_at:%Y-%m-%d %H:%M:%S.%f} UTC"


def test_sending_the_same_file_again_adds_a_receipt_and_changes_no_earlier_one(arena):
    api = arena.api("ann")
    first, other, again = (
        api.post("/api/v1/bots/", {"name": "eager", "package": make_bot_file(mark)}).json() for mark in "aba"
    )
    times = [datetime.fromisoformat(each["uploaded_at"]) for each in (first, other, again)]
    assert times == sorted(set(times)) == [upload.uploaded_at for upload in Upload.objects.order_by("pk")]
    assert first["digest"] == again["digest"] == Version.objects.get(number=1, bot__name="eager").package_id
    route = f"/api/v1/versions/{first['id']}/"
    arena.worker.run(Version.objects.get(pk=first["id"]).job_id)
    for reader in (api, arena.api("organiser")):
        assert reader.get(route).json()["uploads"] == [first["uploaded_at"], again["uploaded_at"]]
    assert "uploads" not in arena.api("bob").get(route).json()


def test_the_page_after_an_upload_gives_its_receipt_and_lists_every_upload(arena):
    browser = arena.browser("ann")
    for _ in range(2):
        page = browser.post("/bots/upload/", {"name": "eager", "package": make_bot_file()}, follow=True).text
        upload = Upload.objects.latest("pk")
        assert (
            f"Received eager v1 at {format_time(upload)}, with the digest {upload.version.package_id}" in page
        )
    for reader, is_shown in [("ann", True), ("organiser", True), ("bob", False)]:
        page = arena.browser(reader).get(upload.version.get_absolute_url()).text
        assert [format_time(each) in page for each in Upload.objects.all()] == [is_shown] * 2
