"""The author's commands on a simulated Windows with no compiler, and in a shell."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.runner import HOTEL
from tests.example_bot import EAGER

pytestmark = pytest.mark.slow


def test_the_authors_commands_need_nothing_of_unix(arena, tmp_path):
    env = os.environ | {
        "PYTHONPATH": str(Path(__file__).with_name("fake_windows")),
        "PATH": str(tmp_path / "nothing"),
        "HOTEL_ENGINE": "source",
        "HOTEL_LIMIT_STARTUP_SECONDS": "120",
    }

    def hotel(line, status=0):
        done = subprocess.run([*HOTEL, *line.split()], cwd=tmp_path, env=env, capture_output=True, text=True)
        assert (done.returncode, "Traceback" in done.stderr) == (status, False), done
        return done.stdout

    hotel("new mine")
    over_tcp = "import os\nassert os.environ['HOTEL_REFEREE'].startswith('127.0.0.1:')\n"
    (tmp_path / "mine/bot.py").write_text(over_tcp + EAGER)
    played = json.loads(hotel("play mine house:random --deals 1 --seed 1 --replays . --json"))
    compared = json.loads(hotel("compare mine house:random --max-deals 1 --json", status=1))
    assert (played["games"], played["faults"], compared["games"], compared["faults"]) == (2, [], 2, {})
    assert "its clock was approximate. The sandbox needs Linux" in hotel("check mine")
    hotel("view 1-deal0-sitting0.json --out game.html")
    arena.answers.append((201, {"id": 1, "name": "mine", "number": 1, "status": "queued"}))
    assert "Uploaded" in hotel("submit mine --name mine")


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_closed_pipe_ends_a_command_quietly(options):
    reading, writing = os.pipe()
    os.close(reading)
    args = "play", "house:random", "house:miser", "--deals", "1", *options
    done = subprocess.run([*HOTEL, *args], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, b"")


def test_a_letter_that_the_terminal_lacks_is_spelt_out(tmp_path):
    (tmp_path / "rules.toml").write_text('extends = "classic"\nname = "Zoë 宿"\n')
    args = "play", "house:miser", "house:random", "--deals", "1", "--ruleset", "rules.toml"
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([*HOTEL, *args], cwd=tmp_path, env=env, capture_output=True, encoding="cp1252")
    assert (done.returncode, done.stderr) == (0, "")
    assert "2 games of Zoë \\u5bbf." in done.stdout


def test_bash_completes_commands_options_house_bots_and_rulesets():
    script = """
        eval "$(hotel --show-completion)"
        try() { COMP_WORDS=(hotel "$@"); COMP_CWORD=$#; _hotel_completion hotel; echo "${COMPREPLY[*]}"; }
        try comp; try compare --in; try play house : se; try play --ruleset le; try play my
    """
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-c", script], env=env, capture_output=True, text=True)
    assert done.stdout.split("\n") == ["compare", "--in-process", "search", "le-grand", "", ""], done.stderr
