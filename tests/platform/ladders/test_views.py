"""The pages of ladders, teams and challenges."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from playwright.sync_api import expect

from hotel_platform.bots.models import Version
from hotel_platform.ladders.models import Ladder
from hotel_platform.ladders.periodic import update_feeder_reports
from hotel_platform.matches.models import Match
from hotel_platform.matches.services import create_match
from tests.platform.arena import BOT_SOURCE
from tests.platform.ladders.helpers import (
    call_api,
    create_team,
    fake_result,
    get_active_versions,
    run_ladders,
)

DROP_FILE = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def add_one_of_everything(arena, n):
    """Add one more of each object, with the organiser as an author. Return the paths that show them."""
    arena.user(f"mate{n}")
    team = create_team(arena, f"Team {n}", "organiser", f"mate{n}")
    call_api(arena, "organiser", "post", "ladders", slug=f"club{n}", seats=2, invited=[f"mate{n}"])
    old, own = (arena.ready("organiser", "own", f"{n}{mark}") for mark in "ab")
    rival = arena.ready(f"rival{n}")
    run_ladders(2)
    rated = {
        "ruleset": arena.short_rules,
        "deals": 1,
        "contest": arena.season.contest,
    }
    match = fake_result(create_match([own, rival], **rated))
    fake_result(create_match([own, *arena.house("random")], **rated))
    run_ladders()
    call_api(arena, "organiser", "post", "ladders/main/rulings", version=rival.pk, reason="Because.")
    call_api(arena, "organiser", "post", "challenges", version=own.pk, opponents=[old.pk])
    comparison = call_api(arena, "organiser", "post", "comparisons", new=own.pk, old=old.pk).json()["id"]
    call_api(arena, "organiser", "post", f"comparisons/{comparison}/cancel")
    arena.worker.run(Match.objects.unfinished().get().job_id)
    update_feeder_reports()
    both = ["ladders", "ladders/main", "ladders/main/rulings", f"ladders/main/head-to-head/{own.pk}"]
    both += ["teams", f"teams/{team}", "challenges", "comparisons", f"comparisons/{comparison}"]
    pages = ["ladders/main/manage", "ladders/main/edit", "ladders/new", "organise", "bots/mine"]
    pages += [f"bots/{own.bot_id}", f"versions/{own.pk}", f"matches/{match.pk}"]
    routes = [f"ladders/main/{each}" for each in ("standings", "seasons", "places", "benches", "feeders")]
    routes += [f"ladders/main/history/{own.bot_id}", f"versions/{own.pk}", "team-invitations"]
    return [f"/{path}/" for path in both + pages] + [f"/api/v1/{path}/" for path in both + routes]


@pytest.mark.sqlite_only
def test_no_page_needs_more_queries_for_more_data_or_anything_that_the_policy_blocks(arena):
    browser = arena.browser("organiser")

    def count_queries(paths):
        counts = []
        for path in paths:
            with CaptureQueriesContext(connection) as captured:
                response = browser.get(path)
            assert response.status_code == 200, path
            assert not re.search(r"<style|\sstyle=|\son\w+=", response.text), path
            counts.append((re.sub(r"/\d+", "/N", path), len(captured)))
        return counts

    assert count_queries(add_one_of_everything(arena, 1)) == count_queries(add_one_of_everything(arena, 2))


def test_an_organiser_makes_a_ladder_and_drops_a_second_bot_and_switches_to_it(
    committed_arena, live_server, page
):
    arena = committed_arena
    arena.ready("organiser", "first")
    session = arena.browser("organiser").cookies["hotel_session"].value
    page.context.add_cookies([{"name": "hotel_session", "value": session, "url": live_server.url}])
    page.set_viewport_size({"width": 360, "height": 740})

    page.goto(f"{live_server.url}/bots/upload/")
    page.evaluate(DROP_FILE, ["second.py", BOT_SOURCE])
    expect(page.get_by_label("Name")).to_have_value("second")
    page.get_by_role("button", name="Upload").click()
    expect(page.locator("main")).to_contain_text("your place is taken by first")
    second = Version.objects.latest("pk")
    arena.worker.run(second.job_id)
    page.get_by_role("button", name="Make active").click()
    expect(page.locator("main")).to_contain_text("second v1 is active on Main ladder")
    assert get_active_versions(arena) == {second}

    page.goto(f"{live_server.url}/ladders/new/")
    page.get_by_label("Name", exact=True).fill("Duel")
    page.get_by_label("Slug").fill("duel")
    page.get_by_label("Seats").select_option("2")
    page.get_by_role("button", name="Create the ladder").click()
    page.get_by_role("button", name="Join with second").click()
    page.get_by_role("link", name="Duel").first.click()
    page.get_by_role("link", name="Manage").click()
    page.get_by_role("button", name="Freeze submissions").click()
    expect(page.locator("main")).to_contain_text("Submissions are frozen")
    assert [
        entry.version for entry in Ladder.objects.get(slug="duel").latest_season().sealed_entries.all()
    ] == [second]
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
