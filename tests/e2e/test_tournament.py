"""A tournament of nine, from the organiser's form to a verified archive, on real parts."""

import json
import re
import zipfile
from datetime import UTC, datetime

import httpx
import pytest
from playwright.sync_api import expect

from tests.e2e.arena import Arena
from tests.example_bot import EAGER

pytestmark = pytest.mark.slow

SHORT = 'extends = "classic"\nname = "short"\nmax_turns = 40\n'


def sign_up(page, link, name):
    page.goto(link)
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill("seven nights at the Royal")
    page.get_by_role("button", name="Create account").click()


def upload_bots(arena, owner, count):
    headers = {"Authorization": f"Token {arena.token(owner)}"}
    with httpx.Client(headers=headers, timeout=120, trust_env=False) as client:
        for number in range(count):
            data, files = {"name": f"eager-{number}"}, {"package": ("bot.py", f"{EAGER}# {number}\n")}
            client.post(f"{arena.url}/api/v1/bots/", data=data, files=files).raise_for_status()


def test_a_tournament_of_nine_runs_by_itself_and_its_archive_holds(page, tmp_path):
    (tmp_path / "short.toml").write_text(SHORT)
    page.context.new_cdp_session(page).send("Emulation.setTimezoneOverride", {"timezoneId": "Asia/Tokyo"})
    page.on("dialog", lambda dialog: dialog.accept())
    with Arena(tmp_path) as arena:
        upload_bots(arena, "ada", 5)
        # The ladder's full-length games would take most of the one worker's time.
        arena.hotel("admin", "shell", "-c", "Bot.objects.update(on_ladder=False)")

        sign_up(page, re.search(r"works once:\s+(\S+)", arena.said)[1], "teacher")
        page.goto(f"{arena.url}/tournaments/")
        page.get_by_role("link", name="New tournament").click()
        page.get_by_label("Name").fill("Spring cup")
        page.get_by_label("Format").select_option("knock_out")
        page.get_by_label("Seats at a table").fill("3")
        page.get_by_label("in TOML").set_input_files(tmp_path / "short.toml")
        for label in ["Knock-out deals", "Final deals", "Extra deals after a tie", "Most extra deals"]:
            page.get_by_label(label).fill("1")
        year = datetime.now(UTC).year + 1
        page.get_by_label("Start", exact=True).fill(f"{year}-03-01T18:30")
        page.get_by_label("Hold results back").fill("2")
        page.get_by_role("button", name="Create the draft").click()
        expect(page.locator("main time")).to_contain_text(re.compile("(06|18):30"))

        page.get_by_label("Bots", exact=True).fill("\n".join(f"ada/eager-{number}" for number in range(5)))
        for house_bot in page.get_by_role("checkbox").all()[:4]:
            house_bot.check()
        page.get_by_role("button", name="Add", exact=True).click()
        expect(page.get_by_role("heading", name="9 entrants")).to_be_visible()
        page.get_by_role("button", name="Open registration").click()
        expect(page.locator("#state")).to_have_text("Registration open")
        assert arena.get("tournaments/spring-cup/")["starts_at"] == f"{year}-03-01T09:30:00Z"
        page.get_by_role("button", name="Start now").click()

        # From here on the page is never reloaded by hand.
        page.get_by_role("link", name="Entrants and rules").wait_for()
        page.goto(f"{arena.url}/tournaments/spring-cup/")
        reveal = page.get_by_role("button", name="Reveal round 2")
        expect(reveal).to_be_visible(timeout=400_000)
        expect(page.locator(".bracket .won")).to_have_count(3)
        expect(page.locator(".podium")).to_have_count(0)
        reveal.click()
        winner = page.locator(".podium .step-1 a").inner_text()

        with page.expect_download() as download:
            page.get_by_role("link", name="Download the proof").click()
        download.value.save_as(tmp_path / "proof")
        page.locator(".bracket a").last.click()
        page.locator("a.game").first.click()
        expect(page.locator("[data-hotel-viewer]")).to_contain_text(winner, timeout=60_000)
        page.goto("about:blank")  # Or the viewer would go on asking an arena that has stopped.
    assert "Traceback" not in arena.said

    assert f"1. '{winner}'" in arena.hotel("verify", "proof")
    game = "round-2/table-1/match-1/deal-1-sitting-1.json"
    with zipfile.ZipFile(tmp_path / "proof") as true, zipfile.ZipFile(tmp_path / "forged", "w") as forged:
        for name in true.namelist():
            member = json.loads(true.read(name))
            if name == game:
                del member["steps"][3]
            forged.writestr(name, json.dumps(member))
    assert game in arena.hotel("verify", "forged", status=1)
