"""A version tells its owner which file plays."""

from django.core.files.uploadedfile import SimpleUploadedFile

from tests.contracts.packages.uploads import BOT, zipped


def upload(arena, files):
    package = SimpleUploadedFile("mine.zip", zipped(files))
    return arena.api("ann").post("/api/v1/bots/", {"name": "mine", "package": package}).json()


def test_only_the_owner_is_told_the_entry_by_the_api_and_on_the_page(arena):
    version = upload(arena, {"<b>agent.py": BOT, "main.py": "print('Hello!')"})
    assert version["entry"] == "<b>agent.py"
    assert "<code>&lt;b&gt;agent.py</code>" in arena.browser("ann").get(version["url"]).text
    assert "agent.py" not in arena.browser("bob").get(version["url"]).text
    assert "entry" not in arena.api("bob").get(f"/api/v1/versions/{version['id']}/").json()


def test_a_renamed_entry_has_the_name_that_its_author_gave_it(arena):
    assert upload(arena, {"main.py": BOT, "old/bot.py": BOT})["entry"] == "main.py"


def test_a_file_that_is_sent_alone_has_its_own_name(arena):
    form = {"name": "mine", "package": SimpleUploadedFile("my_agent.py", BOT)}
    assert arena.api("ann").post("/api/v1/bots/", form).json()["entry"] == "my_agent.py"
