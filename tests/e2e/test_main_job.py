"""From sign-up to a replay, on real parts."""

import json
import re
import zipfile

import httpx
import pytest
from playwright.sync_api import expect

from hotel_engine import load_replay
from tests.e2e.arena import Arena, until
from tests.example_bot import EAGER

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    with Arena(tmp_path_factory.mktemp("arena"), HOTEL_LIMIT_GAME_SECONDS="0.5") as running:
        # Duels with the strong bosses would take a third of the one worker's time.
        headers = {"Authorization": f"Token {running.token('judge', '--organiser')}"}
        bosses = f"{running.url}/api/v1/ladders/main/bosses/"
        httpx.put(
            bosses, json={"bosses": []}, headers=headers, timeout=120, trust_env=False
        ).raise_for_status()
        yield running
    assert "Traceback" not in running.said


def sign_up(page, name):
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill("seven nights at the Royal")
    page.get_by_role("button", name="Create account").click()


def upload(page, arena, name, path):
    page.goto(f"{arena.url}/bots/upload/")
    page.get_by_label("Name").fill(name)
    page.locator("input[type=file]").set_input_files(path)
    page.get_by_role("button", name="Upload", exact=True).click()


def test_an_author_signs_up_uploads_a_bot_sees_it_ranked_and_steps_through_a_replay(arena, page, tmp_path):
    confined = "import os\nprint('uid', os.getuid(), 'in', os.getcwd(), os.path.exists(%r))\n"
    with zipfile.ZipFile(tmp_path / "eager.zip", "w") as archive:
        archive.writestr("eager/bot.py", confined % str(arena.data) + EAGER)
    page.goto(arena.url)
    page.get_by_role("link", name="Sign up").first.click()
    sign_up(page, "ada")
    upload(page, arena, "Eager", tmp_path / "eager.zip")
    expect(page.locator("#status")).to_have_text("ready", timeout=120_000)
    expect(page.locator("main")).to_contain_text(re.compile(r"uid [1-9]\d* in /bot False"))

    standing = until(lambda: arena.standing("Eager"))
    assert standing["low"] < standing["rating"] < standing["high"]
    assert standing["fault_rate"] == 0
    page.goto(f"{arena.url}/ladders/main/")
    page.locator(".leaderboard").get_by_role("link", name="Eager").click()
    page.locator(f"a[href='/matches/{arena.matches('done', 'Eager')[0]['id']}/']").first.click()
    page.get_by_role("link", name="Watch the first game").click()

    viewer = page.locator("[data-hotel-viewer]")
    expect(viewer).to_contain_text("Eager", timeout=60_000)
    expect(viewer).to_have_attribute("data-step", "0")
    for button, step in [("Step forward", "1"), ("Step forward", "2"), ("Step back", "1")]:
        page.get_by_role("button", name=button).click()
        expect(viewer).to_have_attribute("data-step", step)
    page.get_by_role("button", name="Play", exact=True).click()
    expect(viewer).not_to_have_attribute("data-step", re.compile("^[0-2]$"), timeout=60_000)
    page.get_by_role("button", name="Pause").click()

    with page.expect_download() as download:
        page.get_by_role("link", name="Download the replay").click()
    download.value.save_as(tmp_path / "game.json")
    arena.hotel("verify", str(tmp_path / "game.json"))
    viewer.get_by_role("slider").first.press("End")
    expect(viewer).to_have_attribute("data-step", str(len(load_replay(tmp_path / "game.json").steps)))
    expect(viewer.locator("[data-chart='Winning chances'] .hv-series")).to_have_count(4, timeout=150_000)


def test_a_failed_trial_shows_the_author_the_bots_own_error(arena, page, tmp_path):
    (tmp_path / "bot.py").write_text(EAGER.replace("return", "raise KeyError('<b>mine</b>') #"))
    page.goto(f"{arena.url}/accounts/signup/")
    sign_up(page, "bea")
    upload(page, arena, "Broken", tmp_path / "bot.py")
    expect(page.locator("#status")).to_have_text("failed", timeout=120_000)
    expect(page.locator("main")).to_contain_text("KeyError: '<b>mine</b>'")


def test_the_printed_link_makes_one_organiser(arena, page, console_errors):
    link = re.search(r"works once:\s+(\S+)", arena.said)[1]
    page.goto(link)
    expect(page.get_by_role("heading", level=1)).to_contain_text("organiser")
    sign_up(page, "teacher")
    page.context.clear_cookies()
    assert not page.goto(link).ok
    console_errors.clear()


def test_bots_that_crash_hang_or_answer_illegally_lose_those_games_and_stop_nothing(arena):
    # The trial game has two seats, so each of these passes it.
    failures = {"crash": "1 / 0", "timeout": "any(iter(int, 1))", "illegal": "'buy the bank'"}
    for kind, code in failures.items():
        source = EAGER.replace("return", f"return {code} if state.seats == 4 else")
        assert "ready" in arena.submit(arena.token(f"by-{kind}"), kind, source)
    for kind in failures:
        match = until(lambda kind=kind: arena.matches("done", kind))[0]
        (entrant,) = (entrant for entrant in match["entrants"] if entrant["name"] == kind)
        assert (entrant["points"], entrant["faults"]) == (0, 4)
        game = arena.get(f"games/?match={match['id']}")["results"][0]
        replay = arena.get(f"games/{game['id']}/replay/")
        assert kind in [fault["kind"] for fault in replay["faults"]]
        (arena.folder / "game.json").write_text(json.dumps(replay))
        arena.hotel("verify", "game.json")
    assert arena.matches("abandoned") == []
    assert arena.standing("house:builder")["fault_rate"] == 0
