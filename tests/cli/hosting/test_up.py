"""`hotel up`, with its child processes replaced. The end-to-end tests run the real ones."""

import subprocess
import sys

UP_WITH_SCRIPTED_PARTS = """
from pathlib import Path
from hotel_cli.hosting import up

answer = '{"worker_token": "a", "organiser_link": null}'
up._HOTEL = ("sh", "-c", f"kill -INT $PPID; sleep 0.3; echo $0 >> ran; echo '{answer}'")
up.run_arena(Path("data").absolute(), "127.0.0.1", 0, None, 0)
"""


def test_ctrl_c_while_an_arena_is_prepared_lets_that_finish_and_starts_nothing_more(tmp_path):
    argv = [sys.executable, "-c", UP_WITH_SCRIPTED_PARTS]
    done = subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.endswith("Stopping as soon as the data folder is prepared ...\n")
    assert (tmp_path / "ran").read_text() == "admin\n"


UP_WITHOUT_CGROUPS = """
import os, signal
from pathlib import Path
from hotel_cli.hosting import up
from hotel_workers.sandbox import launcher

launcher.find_hierarchies = list
up._HOTEL = ("sh", "-c", '''echo '{"worker_token": "a", "organiser_link": null}' ''')
up._wait_until_healthy = lambda *_: None
up.ChildProcess.restart_if_dead = lambda _: os.kill(os.getpid(), signal.SIGINT)
up.run_arena(Path("data").absolute(), "127.0.0.1", 0, None, 1)
"""


def test_an_arena_without_cgroups_says_so_and_why(tmp_path):
    said = subprocess.check_output([sys.executable, "-c", UP_WITHOUT_CGROUPS], cwd=tmp_path, text=True)
    assert "Bots run without cgroups" in said
    assert "no cgroup file system is mounted" in " ".join(said.split())
