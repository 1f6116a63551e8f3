"""The commands say which file plays, and leave none of its processes behind."""

import json
from contextlib import suppress

import psutil

from tests.cli.local.test_signals import still_runs
from tests.cli.runner import run_hotel
from tests.example_bot import EAGER
from tests.workers.runtimes.helpers import write_files

DETACHES = """\
import subprocess
subprocess.run(["setsid", "--fork", "sh", "-c", 'echo $$ >> "$0"; exec sleep 60', {pids!r}])
"""


def test_check_and_play_name_the_entry_as_its_author_does(tmp_path, capfd):
    bot = write_files(tmp_path / "mine", {"main.py": EAGER, "old/bot.py": EAGER})
    (bot / "notes.md").symlink_to("missing")
    checked = run_hotel(capfd, "check", bot).out
    assert "entry main.py (stored as bot.py)" in checked
    assert "left out, as nothing uses them: notes.md" in checked
    play = "play", bot, "house:random", "--deals", 1, "--in-process", "--plain-points"
    assert f"The entry of {bot} is main.py (stored as bot.py)." in run_hotel(capfd, *play).out
    assert [each["entry"] for each in json.loads(run_hotel(capfd, *play, "--json").out)["bots"]] == [
        "main.py",
        None,
    ]


def test_a_child_that_leaves_its_session_and_loses_its_parent_is_killed(tmp_path, capfd):
    pids = tmp_path / "pids"
    (tmp_path / "bot.py").write_text(DETACHES.format(pids=str(pids)) + EAGER)
    assert run_hotel(capfd, "play", tmp_path / "bot.py", "house:random", "--deals", 1).status == 0
    assert len(pids.read_text().split()) == 2
    for pid in pids.read_text().split():
        with suppress(psutil.NoSuchProcess):
            assert not still_runs(psutil.Process(int(pid)))
