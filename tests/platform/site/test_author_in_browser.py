from playwright.sync_api import expect

from hotel_contracts.jobs import FaultReport
from hotel_engine import FaultKind
from hotel_platform.bots.models import Version
from hotel_platform.matches.models import Game
from tests.platform.arena import BOT_SOURCE

SLOW = {"timeout": 60_000}


def upload(page, source):
    page.get_by_label("Name").fill("eager")
    page.get_by_label("File").set_input_files(
        {"name": "bot.py", "mimeType": "text/plain", "buffer": source.encode()}
    )
    page.get_by_role("button", name="Upload").click()
    expect(page.locator("#status")).to_have_text("queued", **SLOW)
    return Version.objects.latest("pk")


def test_an_author_signs_up_fixes_a_bot_and_finds_it_ranked_on_a_phone(committed_arena, live_server, page):
    arena = committed_arena
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(live_server.url)
    page.get_by_role("link", name="Sign up").click()
    page.get_by_label("Username").fill("ann")
    page.get_by_label("Password").fill("a long night at the Royal")
    page.get_by_role("button", name="Create account").click()

    broken = upload(page, "import torch")
    crash = FaultReport(0, 0, FaultKind.NO_START, "It exited with 1.")
    arena.worker.run(broken.job_id, faults=[crash], tail="<img src=x> No module named 'torch'")
    expect(page.locator("pre.log")).to_contain_text("<img src=x> No module named 'torch'", **SLOW)

    page.get_by_role("link", name="Upload a new version").click()
    version = upload(page, BOT_SOURCE)
    arena.worker.run(version.job_id)
    arena.play_ladder(2)
    page.get_by_role("link", name="Leaderboard").click()
    expect(page.locator("tr.own")).to_contain_text("eager", **SLOW)

    game = Game.objects.first()
    for path in [
        "/",
        "/ladders/main/",
        "/bots/upload/",
        *(e.get_absolute_url() for e in (version, game.match)),
    ]:
        page.goto(live_server.url + path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
    with page.expect_response("**/viewer.json") as data:
        page.get_by_role("link", name="Watch the first game").click()
    assert len(data.value.json()["rotations"]) == 4
