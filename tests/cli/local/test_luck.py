"""Luck in `hotel play`, `hotel compare` and `hotel verify`."""

import json
import os
import re
import subprocess
import sys

import pytest

from hotel_engine import load_replay
from hotel_evaluator import LUCK_TOLERANCE
from tests.cli.runner import run_hotel

PLAY = "play", "house:builder", "house:tycoon", "house:random", "--deals", "1", "--seed", "5eed"


def test_a_skill_score_is_a_bots_points_less_its_luck_in_the_replays(capfd, tmp_path):
    result = json.loads(run_hotel(capfd, *PLAY, "--replays", tmp_path, "--json").out)
    replays = [load_replay(path) for path in tmp_path.iterdir()]
    assert {replay.luck.model for replay in replays} == {result["luck_model"]}
    table = run_hotel(capfd, *PLAY).out
    for bot in result["bots"]:
        luck = sum(replay.luck.seats[replay.players.index(bot["name"])] for replay in replays)
        assert (bot["luck"], bot["skill_score"]) == pytest.approx((luck, bot["points"] - luck))
        assert any(bot["name"] in row and f"{bot['skill_score'] / 3:.0%}" in row for row in table.split("\n"))


@pytest.mark.parametrize(
    ("shift", "model", "status", "message"),
    [
        (LUCK_TOLERANCE / 2, None, 0, "and its luck"),
        (LUCK_TOLERANCE * 2, None, 1, "luck.seats[0]"),
        (0, "from-the-future", 1, "from-the-future"),
    ],
)
def test_verify_measures_the_luck_again(capfd, tmp_path, shift, model, status, message):
    run_hotel(capfd, *PLAY, "--replays", tmp_path)
    path = min(tmp_path.iterdir())
    data = json.loads(path.read_text())
    data["luck"]["seats"][0] += shift
    data["luck"]["model"] = model or data["luck"]["model"]
    path.write_text(json.dumps(data))
    result = run_hotel(capfd, "verify", path)
    assert (result.status, message in result.out, path.name in result.out) == (status, True, True)


def test_view_does_not_take_a_files_word_for_its_luck(capfd, tmp_path):
    run_hotel(capfd, *PLAY, "--replays", tmp_path)
    path, pages = min(tmp_path.iterdir()), []
    for shift in (0, 0.25):
        data = json.loads(path.read_text())
        data["luck"]["seats"][0] += shift
        path.write_text(json.dumps(data))
        run_hotel(capfd, "view", path, "--out", tmp_path / "page.html")
        pages.append(re.search(r'"split": ?\[.*?\]', (tmp_path / "page.html").read_text())[0])
    assert pages[0] == pages[1]


def test_without_an_evaluator_plain_points_count_and_the_output_says_so(capfd, tmp_path):
    (tmp_path / "short.toml").write_text('extends = "classic"\nname = "short"\nmax_turns = 40\n')
    rules = "--ruleset", tmp_path / "short.toml"
    played = run_hotel(capfd, *PLAY, *rules, "--replays", tmp_path / "out").out
    compared = run_hotel(capfd, "compare", "house:builder", "house:random", *rules, "--max-deals", 1).out
    assert ("plain points count" in played, "Skill" in played) == (True, False)
    assert ("plain points count" in compared, "skill" in compared) == (True, False)
    assert not any("luck" in json.loads(path.read_text()) for path in (tmp_path / "out").iterdir())


def test_plain_points_skips_the_measuring(capfd):
    result = json.loads(run_hotel(capfd, *PLAY, "--plain-points", "--json").out)
    assert (result["luck_model"], {bot["skill_score"] for bot in result["bots"]}) == (None, {None})


def test_the_command_keeps_blas_to_one_thread():
    program = (
        "import atexit, os; from hotel_cli.main import main; "
        "atexit.register(lambda: (__import__('numpy'), print(len(os.listdir('/proc/self/task'))))); main()"
    )
    env = {name: value for name, value in os.environ.items() if not name.endswith("_THREADS")}
    done = subprocess.run(
        [sys.executable, "-c", program, "--version"], env=env, capture_output=True, text=True
    )
    assert done.stdout.split()[-1] == "1"
