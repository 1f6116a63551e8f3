import subprocess
import sys
from pathlib import Path


def test_damaged_and_costly_files_are_refused_cleanly_under_a_memory_cap(tmp_path):
    # Archives are left to the long run, because each case replays all of their games.
    targets = ["ruleset", "replay", "notation", "manifest", "zip", "tar", "roster"]
    # A process of its own, because a memory cap cannot be lifted again.
    command = [sys.executable, "-m", "tests.fuzz", *targets, "--cases", "200", "--failures", tmp_path]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
