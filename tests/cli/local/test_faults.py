"""The report that an author gets when a bot fails."""

import json
import shlex
from pathlib import Path

import pytest

from tests.cli.runner import run_hotel
from tests.example_bot import EAGER

CRASHES_IN_END_GAME = {
    "bot.py": EAGER.replace("    def decide", "    def end_game(self, state): {}['oops']\n    def decide"),
    "bot.js": """const { Bot, run } = require("hotel-bot");
class Eager extends Bot {
  decide(decision) { return decision.actions.at(-1); }
  endGame() { throw new Error("oops"); }
}
run(Eager);
""",
}


@pytest.fixture
def hotel(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    return lambda *args: run_hotel(capfd, *args)


@pytest.mark.parametrize("file", CRASHES_IN_END_GAME)
def test_a_crash_between_games_is_no_fault_but_is_shown_once(hotel, file):
    Path(file).write_text(CRASHES_IN_END_GAME[file])
    result = hotel("play", file, "house:random", "--deals", 1, "--seed", 1, "--json")
    assert json.loads(result.out)["faults"] == []
    assert result.err.count(f"{file}: It failed between games") == 1
    assert "oops" in result.err


def test_check_and_compare_report_it_too(hotel):
    Path("bot.py").write_text(CRASHES_IN_END_GAME["bot.py"])
    verdict = json.loads(hotel("check", "bot.py", "--json").out)
    assert (verdict["passed"], "between games" in verdict["warnings"][0]) == (True, True)
    assert "between games" in hotel("compare", "bot.py", "house:random", "--max-deals", 1).err


def test_an_exception_that_the_bot_caught_and_printed_is_not_reported(hotel):
    caught = "try: 1 / 0\n        except Exception: __import__('traceback').print_exc()\n        return"
    Path("bot.py").write_text(EAGER.replace("return", caught))
    assert hotel("play", "bot.py", "house:random", "--deals", 1, "--seed", 1).err == ""


def test_a_traceback_names_the_authors_file_and_not_its_copy(hotel):
    Path("bot.py").write_text("1 / 0")
    output = hotel("play", "bot.py", "house:random", "--deals", 1, "--replays", "out").err
    assert 'File "bot.py", line 1' in output


def test_a_fault_that_only_the_sandbox_causes_is_repeated_by_its_command(hotel):
    Path("bot.py").write_text(EAGER.replace("return", "open('log', 'w'); return"))
    first = hotel(
        "play", "bot.py", "house:random", "--deals", 1, "--seed", 1, "--sandbox", "--replays", "out"
    )
    again = hotel(*shlex.split(first.err.splitlines()[-1])[1:], "--replays", "out", "--json")
    assert [fault["kind"] for fault in json.loads(again.out)["faults"]] == ["crash"]
