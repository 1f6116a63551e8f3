"""Each kit's starter and search example. All play alike, so `benchmarks.bots.kits` can rate just one."""

import re
import shlex
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from hotel_cli.commands.new import Language
from hotel_engine import load_ruleset
from hotel_workers.referee.entrants import house_entrant
from tests.cli.runner import run_hotel
from tests.kits.projects import KITS, build_entrant, play_sitting, read_starter, switch_to_search

pytestmark = pytest.mark.slow


def play(files, ruleset, rivals, deals):
    """Return the steps and the bot's notes in each game."""
    with TemporaryDirectory() as folder:
        table = [build_entrant(files, Path(folder)), *map(house_entrant, rivals)]
        games = play_sitting(table, load_ruleset(ruleset), deals)
    return [(game.replay.steps, [thought.note for thought in game.logs[0].thoughts]) for game in games]


@cache
def play_starter(language):
    return play(read_starter(language), "eyes-open", ["builder", "random"], range(4))


@cache
def play_search(language):
    return play(switch_to_search(read_starter(language)), "classic", ["builder"], [0])


def list_verbs(games):
    return {str(step.what).split()[0] for steps, _ in games for step in steps if step.seat == 0}


@pytest.mark.parametrize("language", KITS)
def test_a_starter_plays_as_the_python_starter_does(language):
    assert play_starter(language) == play_starter(Language.PYTHON)
    assert list_verbs(play_starter(language)) >= {"buy", "plan", "claim", "bid", "sell", "pass"}


@pytest.mark.parametrize("language", KITS)
def test_the_search_examples_finish_their_searches_and_play_alike(language):
    [(_, notes)] = games = play_search(language)
    assert all(int(note.removesuffix(" playouts")) >= 2000 for note in notes)
    assert games == play_search(Language.JAVASCRIPT)
    assert list_verbs(games) >= {"buy", "plan", "bid"}


@pytest.mark.parametrize("language", KITS)
def test_a_new_project_passes_its_test_with_only_its_own_toolchain(tmp_path, capfd, language):
    project = tmp_path / "my bot"
    assert run_hotel(capfd, "new", project, "--language", language).status == 0
    row = re.search(r"Run the test \|.*", (project / "README.md").read_text())[0]
    for command in re.findall("`(.*?)`", row):
        result = subprocess.run(shlex.split(command), cwd=project, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
        assert "warning" not in result.stderr
    assert re.search(r"The tests pass|pass 2|2 passed|ok\s+bot", result.stdout)


def test_the_bot_in_the_docs_plays():
    page = Path(__file__).parents[2] / "docs" / "kits.md"
    source = re.search(r"```js\n(.*?)```", page.read_text(), re.DOTALL)[1]
    games = play(read_starter(Language.JAVASCRIPT) | {"bot.js": source}, "classic", ["builder"], [0])
    assert list_verbs(games) >= {"buy", "plan"}
