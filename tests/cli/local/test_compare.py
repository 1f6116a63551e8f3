"""`hotel compare`."""

import json
import shlex
from pathlib import Path

import pytest

from hotel_bot.tuning import skill_scores, win_rates
from hotel_evaluator import LUCK_TOLERANCE
from tests.cli.runner import run_hotel, run_on_terminal
from tests.example_bot import EAGER


def nearly(skill):
    """Processes whose NumPy has different numbers of threads round luck differently."""
    return pytest.approx(skill, abs=LUCK_TOLERANCE / 10)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOTEL_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def compare(capfd):
    def compared(*args, jobs=1):
        result = run_hotel(capfd, "compare", *args, "--seed", "5eed", "--jobs", jobs, "--json")
        assert result.status < 2, result.err
        return json.loads(result.out) | {"status": result.status, "output": result.err}

    return compared


def test_the_verdict_comes_from_the_first_deals_whatever_the_number_of_processes(compare):
    found = compare("house:builder", "house:random", "--error", 0.002)
    assert found == compare("house:builder", "house:random", "--error", 0.002, jobs=2)
    assert (found["verdict"], found["status"], found["games"]) == ("stronger", 0, 2 * found["deals"])
    assert 0 < found["low"] < found["difference"] < found["high"]
    assert found["deals"] > 16
    same_games = win_rates(["house:builder", "house:random"], deals=found["deals"], seed="5eed")
    assert [found["new_wins"], found["old_wins"]] == pytest.approx(same_games)
    skill = skill_scores(["house:builder", "house:random"], deals=found["deals"], seed="5eed")
    assert [found["new_skill"], found["old_skill"]] == nearly(skill) != same_games
    assert found["difference"] == nearly(skill[0] - skill[1])


def test_identical_bots_get_no_gain_also_in_a_field(compare):
    field = "--field", "house:tycoon", "--field", "house:random"
    found = compare("house:tycoon", "house:tycoon", *field, "--plain-points")
    assert (found["luck_model"], found["new_skill"]) == (None, None)
    assert (found["verdict"], found["status"], found["difference"]) == ("no_gain", 1, 0)
    assert (found["deals"], found["games"]) == (71, 71 * 6)
    assert 0 < found["new_wins"] == found["old_wins"] < 1


def test_in_a_field_each_bot_has_the_luck_of_its_own_table(compare):
    field = ["house:miser", "house:random"]
    found = compare("house:tycoon", "house:builder", *(f"--field={bot}" for bot in field), "--max-deals", 2)
    new, old = (
        skill_scores([f"house:{bot}", *field], deals=2, seed="5eed")[0] for bot in ("tycoon", "builder")
    )
    assert [found["new_skill"], found["old_skill"], found["difference"]] == nearly([new, old, new - old])


def test_a_terminal_sees_the_interval_so_far_and_a_weaker_bot_is_called_so():
    screen, output = run_on_terminal("compare", "house:random", "house:builder", "--jobs", "1", "--seed", "1")
    assert b"90% interval" in screen
    assert output.startswith(
        "No gain: house:random does not beat house:builder by 0.05 or more. It looks weaker"
    )


def test_a_bot_is_started_afresh_for_each_rotation_and_its_fault_can_be_repeated(compare, capfd):
    Path("once.py").write_text(
        EAGER.replace(
            "    def decide(self, state):\n",
            "    def start_game(self, state):\n"
            "        open('memory', 'x')\n"
            "    def decide(self, state):\n"
            "        assert state.seat == 0\n",
        )
    )
    found = compare("once.py", "house:random", "--max-deals", "1")
    assert (found["verdict"], found["faults"]) == ("undecided", {"once.py": 1})
    assert "AssertionError" in found["output"]
    again = run_hotel(capfd, *shlex.split(found["output"].splitlines()[-1])[1:], "--json")
    assert [fault["kind"] for fault in json.loads(again.out)["faults"]] == ["crash"]


def test_the_sandbox_is_used_when_asked_for(compare):
    Path("boxed.py").write_text("assert __file__ == '/bot/bot.py'\n" + EAGER)
    assert compare("boxed.py", "house:random", "--max-deals", "1", "--sandbox")["faults"] == {}


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["lost.py"], "no bot at lost.py"),
        (["debug:me"], "Use hotel play"),
        (["house:miser", "--margin", "nan"], "margin must be"),
        (["house:miser", *["--field", "house:random"] * 4], "3 times at most"),
    ],
)
def test_a_mistake_gets_its_cause(capfd, args, cause):
    result = run_hotel(capfd, "compare", "house:random", *args)
    assert (result.status, cause in result.err) == (2, True)


@pytest.mark.parametrize(
    ("source", "cause"), [("1 / 0", "ZeroDivisionError"), ("import os; os._exit(1)", "has died")]
)
def test_a_bot_that_takes_its_process_down_ends_the_comparison(capfd, monkeypatch, tmp_path, source, cause):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    Path("bad.py").write_text(f"{source}\n{EAGER}")
    result = run_hotel(capfd, "compare", "bad.py", "house:random", "--in-process", "--jobs", "1")
    assert (result.status, cause in result.err) == (2, True)
