"""`--in-process`, and `win_rates`."""

import asyncio
import json
import sys
from pathlib import Path

import pytest

from hotel_bot.house import Builder
from hotel_cli.tuning import win_rates
from hotel_engine import HotelError, load_replay
from tests.cli.runner import run_hotel
from tests.example_bot import EAGER
from tests.workers.runtimes.helpers import write_files

USES_ITS_FILES = """\
import random
from hotel_bot import Bot, run

random.seed(1)
open("memory", "x").close()

class Mine(Bot):
    def decide(self, state):
        from parts.taste import pick
        print("thinking")
        self.game.steps.clear()
        return str(pick(state.legal_actions(), int(open("index.txt").read())))

run(Mine)
"""


@pytest.fixture
def play(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    return lambda *args: run_hotel(capfd, "play", *args, "--deals", "1", "--seed", "7")


def steps_in(folder):
    return [load_replay(path).steps for path in sorted(Path(folder).iterdir())]


def test_two_versions_keep_their_own_modules_files_and_random_as_in_processes(play, tmp_path):
    tastes = {"old": "actions[index]", "new": "random.choice(actions[index:])"}
    for (name, taste), index in zip(tastes.items(), ("-1", "1"), strict=True):
        pick = f"import random\ndef pick(actions, index):\n    random.random()\n    return {taste}\n"
        write_files(tmp_path / name, {"bot.py": USES_ITS_FILES, "parts/taste.py": pick, "index.txt": index})
    path = list(sys.path)
    inside = play("new", "old", "--in-process", "--replays", "inside", "--json")
    assert (json.loads(inside.out)["games"], inside.err) == (2, "")
    assert (Path.cwd(), sys.path, "parts" in sys.modules) == (tmp_path, path, False)
    assert json.loads(play("new", "old", "--replays", "apart", "--json").out)["faults"] == []
    assert steps_in("inside") == steps_in("apart")


def test_what_a_bot_draws_from_random_moves_neither_the_dice_nor_a_house_bot(play):
    Path("plain.py").write_text(EAGER)
    noise = "import random; random.seed(5); random.random(); print('drawn'); return"
    Path("noisy.py").write_text(EAGER.replace("return", noise))
    play("plain.py", "house:random", "--in-process", "--replays", "plain")
    result = play("noisy.py", "house:random", "--in-process", "--replays", "noisy", "--logs")
    assert steps_in("plain") == steps_in("noisy")
    assert ("drawn" in result.err, "drawn" in result.out) == (True, False)


@pytest.mark.parametrize(
    ("old", "new", "causes"),
    [
        ("[-1]", "[99999]", ['File "bot.py", line 5, in decide', "IndexError", "decides"]),
        ("return", "", ["'None' is not an action", "decides"]),
        ("state.legal_actions()[-1]", "'claim'", ["'claim' is not legal"]),
        ("return state", "raise SystemExit; state", ["SystemExit"]),
        ("run(Eager)", "pass", ["without calling hotel_bot.run"]),
        ("run(Eager)", "run(Eager())", ["the class, not an instance: run(Eager)"]),
        ("Eager(Bot)", "Eager", ["a subclass of Bot, and Eager is not one"]),
        ("    def decide", "    def __init__(self): 1 / 0\n    def decide", ["ZeroDivisionError"]),
        ("class Eager", "klass Eager", ["SyntaxError"]),
    ],
)
def test_a_failure_names_the_bot_and_the_cause(play, old, new, causes):
    Path("mine.py").write_text(EAGER.replace(old, new))
    result = play("mine.py", "house:random", "--in-process")
    assert result.status == 2
    assert [cause for cause in ["mine.py failed", *causes] if cause not in result.err] == []
    assert "in_process.py" not in result.err


def test_another_language_is_refused(play):
    Path("bot.js").write_text("run(Eager);\n")
    assert "Only Python bots" in play("bot.js", "house:random", "--in-process").err


def test_win_rates_are_those_of_hotel_play_also_inside_an_event_loop(capfd):
    async def in_a_notebook():
        return win_rates([Builder, "house:random", "house:miser"], deals=4, seed="a")

    houses = "house:builder", "house:random", "house:miser"
    played = json.loads(run_hotel(capfd, "play", *houses, "--deals", 4, "--seed", "a", "--json").out)
    assert asyncio.run(in_a_notebook()) == [bot["points"] / 12 for bot in played["bots"]]


def test_win_rates_refuses_an_instance():
    with pytest.raises(HotelError, match="Give the class Builder"):
        win_rates([Builder(), "house:random"])
