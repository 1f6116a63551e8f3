"""No process and no cgroup outlasts its sandbox."""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from hotel_workers.sandbox import cgroups, remove_stale_cgroups
from hotel_workers.sandbox.hierarchies import WORKERS_LEAF, claim_hierarchies, own_hierarchies
from tests.workers.sandbox.bench import IS_ROOT, ORDINARY_USER, eventually, is_alive

# It sheds the parent-death signal, leaves its session, ignores what it can, and hides in a child.
CLINGING = """
    import ctypes, signal
    ctypes.CDLL(None).prctl(1, 0, 0, 0, 0)
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, signal.SIG_IGN)
    works(lambda: os.fork() and time.sleep(120))
    works(os.setsid)
    os.write(1, b"ready\\n")
    time.sleep(120)
"""
CLEAR = """
import sys
for procs in sys.argv[1:]:
    open(procs, "w").write("0")
from hotel_workers.sandbox import remove_stale_cgroups
print(remove_stale_cgroups())
"""


def sandboxes_in(folders, maker="*"):
    return [found for folder in folders for found in folder.glob(f"hotel-*-{maker}-*-*")]


@pytest.fixture
def pen():
    """Cgroups for this test alone, out of reach of another test's `remove_stale_cgroups`."""
    folders = [tree.folder / f"test-{os.urandom(8).hex()}" for tree in claim_hierarchies(own_hierarchies())]
    for folder in folders:
        (folder / WORKERS_LEAF).mkdir(parents=True)
    yield folders
    for folder in folders:
        for child in [path for path in folder.iterdir() if path.is_dir()]:
            cgroups._remove_cgroup(child)
        assert cgroups._remove_cgroup(folder)


@contextlib.contextmanager
def lone_referee(bench, pen, mode, source=CLINGING):
    bench.command(source)
    (bench.private / "lone.sock").unlink(missing_ok=True)
    argv = [sys.executable, "-m", "tests.workers.sandbox.lone_referee", bench.private, mode]
    argv += [folder / "cgroup.procs" for folder in pen]
    with subprocess.Popen(argv, cwd=Path(__file__).parents[3], stdout=subprocess.PIPE) as referee:
        try:
            referee.said = json.loads(referee.stdout.readline())
            referee.family = psutil.Process(referee.pid).children(recursive=True)
            yield referee
        finally:
            referee.kill()


def members(pen):
    return [
        pid for folder in pen for procs in folder.rglob("cgroup.procs") for pid in procs.read_text().split()
    ]


def clear(pen):
    argv = [sys.executable, "-c", CLEAR, *(folder / WORKERS_LEAF / "cgroup.procs" for folder in pen)]
    return int(subprocess.run(argv, capture_output=True, check=True).stdout)


def test_closing_gives_back_every_process_file_and_cgroup(bench):
    me = psutil.Process()
    before = set(me.children(recursive=True))
    command = bench.command(CLINGING)
    files = {path.name for path in Path("/proc/self/fd").iterdir()}
    bot = bench.start_ready(command)
    family = set(me.children(recursive=True)) - before
    folders = [tree.folder for tree in own_hierarchies()]
    assert len(family) >= 3
    assert bool(sandboxes_in(folders, me.pid)) == bench.cgroups

    bot.close()
    bot.close()
    bench.referee.close()
    assert [process for process in family if process.is_running()] == []
    assert sandboxes_in(folders, me.pid) == []
    assert {path.name for path in Path("/proc/self/fd").iterdir()} <= files
    assert (bot.exit_status(), bot.read_output()) == (-9, b"")


@pytest.mark.parametrize("moment", ["playing", "half-started", "just-spawned"])
def test_no_process_survives_kill_9_of_the_referee(bench, pen, moment):
    with lone_referee(bench, pen, moment if bench.cgroups else f"ordinary fallback {moment}") as referee:
        assert referee.family or referee.said == "dying"
    eventually(lambda: not members(pen))


def test_without_its_watchdog_a_bot_survives_until_leftovers_are_cleared(counted, pen):
    with lone_referee(counted, pen, "no-watchdog") as referee:
        bots = [process for process in referee.family if "bot.py" in process.cmdline()]
        assert clear(pen) == 0
    eventually(lambda: not any(is_alive(process) for process in set(referee.family) - set(bots)))
    assert all(is_alive(process) for process in bots)
    assert sandboxes_in(pen)

    strangers = [folder / name for folder in pen for name in ("hotel-other", "hotel-1-1-1-00000000")]
    for folder in strangers:
        folder.mkdir()
    assert clear(pen) == 1
    eventually(lambda: not any(is_alive(process) for process in bots))
    assert sandboxes_in(pen, referee.pid) == []
    assert all(folder.exists() for folder in strangers)


def test_clearing_leftovers_spares_a_living_workers_bots(counted):
    bot = counted.start_ready(counted.command(CLINGING))
    remove_stale_cgroups()
    assert bot.exit_status() is None
    assert sandboxes_in([tree.folder for tree in own_hierarchies()], os.getpid())


def test_an_unprivileged_worker_uses_cgroups_that_are_delegated_to_it(fallback, pen):
    if IS_ROOT:
        for path in [path for folder in pen for path in (folder, *folder.rglob("*"))]:
            os.chown(path, ORDINARY_USER, ORDINARY_USER)
    with lone_referee(fallback, pen, "ordinary", "held = b'x' * (128 << 20); print('unharmed')") as referee:
        assert referee.said == {"enforced": True, "memory": True}
        assert sandboxes_in(pen)


if IS_ROOT:

    def test_an_unprivileged_worker_falls_back_where_no_cgroup_is_delegated(fallback, pen):
        with lone_referee(fallback, pen, "ordinary") as referee:
            assert referee.said == {"enforced": False, "memory": False}
            assert sandboxes_in(pen) == []
