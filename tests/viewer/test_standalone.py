"""`hotel view`, and the single file that it makes."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from hotel_engine import Fault, FaultKind, ruleset_to_dict, save_replay
from hotel_viewer import DecisionLog, PrivateLog, Rotation, standalone_page, viewer_data
from tests.viewer.games import EXAMPLE, EXAMPLE_FILE, list_states, modify_ruleset, play_game

MARKUP = "</script><!--<img src=x onerror=alert(1)></title>&amp;"


def hotel_view(*arguments, **environment):
    command = [sys.executable, "-m", "hotel_cli", "view", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, check=False)


def test_the_saved_file_plays_offline_and_has_the_scored_places_and_the_review(tmp_path, page):
    winner = EXAMPLE.result.places.index(1)
    faults = (Fault(winner, len(EXAMPLE.steps), FaultKind.CRASH),)
    save_replay(replace(EXAMPLE, faults=faults), tmp_path / "game.json")
    out = tmp_path / "new folder" / "game.html"
    assert hotel_view(tmp_path / "game.json", "--out", out).returncode == 0
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(out.as_uri())
    page.get_by_role("button", name="Go to the end").click()
    assert page.locator(".hv-result li").last.text_content() == f"3rdplayer-{winner}fault: crash"
    assert page.locator(".hv-split tbody tr").nth(winner).locator("td").nth(3).text_content() == "0%"
    assert requests == [out.as_uri()]


def test_without_a_model_chances_are_worked_out_on_request_and_saved_with_the_page(tmp_path, page):
    save_replay(play_game(modify_ruleset("classic", max_turns=2), "ab"), tmp_path / "game.json")
    assert hotel_view(tmp_path / "game.json", "--chances", "--out", tmp_path / "game.html").returncode == 0
    page.goto((tmp_path / "game.html").as_uri())
    page.wait_for_selector("[data-chart='Winning chances'] .hv-series", state="attached")
    assert page.locator("[data-chart='Winning chances'] .hv-series").count() == 2


def test_without_out_the_browser_is_given_the_page(tmp_path):
    browser = tmp_path / "browser"
    browser.write_text('#!/bin/sh\nprintf %s "$1" > "$0.opened"\n')
    browser.chmod(0o755)
    done = hotel_view(EXAMPLE_FILE, BROWSER=str(browser), TMPDIR=str(tmp_path))
    (saved,) = tmp_path.glob("hotel-view-*/replay.html")
    assert Path(f"{browser}.opened").read_text() == saved.as_uri()
    assert saved.as_uri() in done.stdout
    assert "player-0 v player-1 v player-2" in saved.read_text()


@pytest.mark.parametrize(
    ("source", "out", "message"),
    [
        ("missing.json", "a.html", "Cannot read the file"),
        ("game.json", "game.json", "would overwrite the replay"),
        ("game.json", ".", "Cannot write"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_lost(tmp_path, source, out, message):
    (tmp_path / "game.json").write_bytes(EXAMPLE_FILE.read_bytes())
    done = hotel_view(tmp_path / source, "--out", tmp_path / out)
    assert (done.returncode, message in done.stderr) == (2, True)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [EXAMPLE_FILE.read_bytes()]


def test_markup_stays_text_in_a_saved_file_that_runs_only_its_own_script(tmp_path, page, console_errors):
    hotels = [hotel | {"name": MARKUP} for hotel in ruleset_to_dict(EXAMPLE.ruleset)["hotels"]]
    replay = play_game(modify_ruleset("classic", hotels=hotels, max_turns=30), [MARKUP, "half \ud800 a pair"])
    step, state = next((n, state) for n, state in enumerate(list_states(replay)) if state.decision)
    log = PrivateLog(state.seat, [DecisionLog(step, 1, 1, MARKUP, MARKUP)], MARKUP)
    data = viewer_data(replay, logs=[log], rotations=[Rotation(MARKUP, "#")], source=MARKUP)
    extra = "<script>document.title = 'changed'</script></body>"
    (tmp_path / "game.html").write_text(standalone_page(data).replace("</body>", extra), encoding="utf-8")
    page.goto(f"{(tmp_path / 'game.html').as_uri()}#step={step}")
    page.wait_for_selector("[data-step]")
    assert page.locator("img").count() == 0
    assert page.title().startswith(MARKUP)
    assert "Content Security Policy" in console_errors.pop()
    assert page.locator("pre").all_text_contents() == [MARKUP, MARKUP, MARKUP * 2]
    for place in (".hv-card-title bdi", ".hv-deed b", "nav a"):
        assert page.locator(place).first.text_content() == MARKUP
