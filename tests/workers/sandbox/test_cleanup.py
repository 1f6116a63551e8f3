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
from hotel_workers.sandbox.hierarchies import WORKERS_LEAF, claim_hierarchies, find_hierarchies
from tests.workers.sandbox.harness import IS_ROOT, ORDINARY_USER, is_alive, wait_until

# This bot clears the parent-death signal, leaves its session, ignores signals and forks a child.
HARD_TO_KILL = """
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


def list_sandbox_cgroups(folders, creator="*"):
    return [found for folder in folders for found in folder.glob(f"hotel-*-{creator}-*-*")]


@pytest.fixture
def own_cgroups():
    """Cgroups for this test alone, out of reach of another test's `remove_stale_cgroups`."""
    folders = [tree.folder / f"test-{os.urandom(8).hex()}" for tree in claim_hierarchies(find_hierarchies())]
    for folder in folders:
        (folder / WORKERS_LEAF).mkdir(parents=True)
    yield folders
    for folder in folders:
        for child in [path for path in folder.iterdir() if path.is_dir()]:
            cgroups._remove_cgroup(child)
        assert cgroups._remove_cgroup(folder)


@contextlib.contextmanager
def run_referee(host, own_cgroups, mode, source=HARD_TO_KILL):
    host.command(source)
    (host.private / "lone.sock").unlink(missing_ok=True)
    argv = [sys.executable, "-m", "tests.workers.sandbox.referee_stub", host.private, mode]
    argv += [folder / "cgroup.procs" for folder in own_cgroups]
    with subprocess.Popen(argv, cwd=Path(__file__).parents[3], stdout=subprocess.PIPE) as referee:
        try:
            referee.printed = json.loads(referee.stdout.readline())
            referee.descendants = psutil.Process(referee.pid).children(recursive=True)
            yield referee
        finally:
            referee.kill()


def list_pids(own_cgroups):
    return [
        pid
        for folder in own_cgroups
        for procs in folder.rglob("cgroup.procs")
        for pid in procs.read_text().split()
    ]


def clear(own_cgroups):
    argv = [sys.executable, "-c", CLEAR, *(folder / WORKERS_LEAF / "cgroup.procs" for folder in own_cgroups)]
    return int(subprocess.run(argv, capture_output=True, check=True).stdout)


def test_closing_releases_every_process_file_and_cgroup(host):
    me = psutil.Process()
    before = set(me.children(recursive=True))
    command = host.command(HARD_TO_KILL)
    files = {path.name for path in Path("/proc/self/fd").iterdir()}
    bot = host.start_ready(command)
    descendants = set(me.children(recursive=True)) - before
    folders = [tree.folder for tree in find_hierarchies()]
    assert len(descendants) >= 3
    assert bool(list_sandbox_cgroups(folders, me.pid)) == host.cgroups

    bot.close()
    bot.close()
    host.referee.close()
    assert [process for process in descendants if process.is_running()] == []
    assert list_sandbox_cgroups(folders, me.pid) == []
    assert {path.name for path in Path("/proc/self/fd").iterdir()} <= files
    assert (bot.exit_status(), bot.read_output()) == (-9, b"")


@pytest.mark.parametrize("moment", ["playing", "half-started", "just-spawned"])
def test_no_process_survives_kill_9_of_the_referee(host, own_cgroups, moment):
    with run_referee(host, own_cgroups, moment if host.cgroups else f"ordinary fallback {moment}") as referee:
        assert referee.descendants or referee.printed == "dying"
    wait_until(lambda: not list_pids(own_cgroups))


def test_without_its_watchdog_a_bot_survives_until_stale_cgroups_are_removed(cgroup_host, own_cgroups):
    with run_referee(cgroup_host, own_cgroups, "no-watchdog") as referee:
        bots = [process for process in referee.descendants if "bot.py" in process.cmdline()]
        assert clear(own_cgroups) == 0
    wait_until(lambda: not any(is_alive(process) for process in set(referee.descendants) - set(bots)))
    assert all(is_alive(process) for process in bots)
    assert list_sandbox_cgroups(own_cgroups)

    unrelated = [folder / name for folder in own_cgroups for name in ("hotel-other", "hotel-1-1-1-00000000")]
    for folder in unrelated:
        folder.mkdir()
    assert clear(own_cgroups) == 1
    wait_until(lambda: not any(is_alive(process) for process in bots))
    assert list_sandbox_cgroups(own_cgroups, referee.pid) == []
    assert all(folder.exists() for folder in unrelated)


def test_removing_stale_cgroups_spares_a_living_workers_bots(cgroup_host):
    bot = cgroup_host.start_ready(cgroup_host.command(HARD_TO_KILL))
    remove_stale_cgroups()
    assert bot.exit_status() is None
    assert list_sandbox_cgroups([tree.folder for tree in find_hierarchies()], os.getpid())


def test_an_unprivileged_worker_uses_cgroups_that_are_delegated_to_it(fallback_host, own_cgroups):
    if IS_ROOT:
        for path in [path for folder in own_cgroups for path in (folder, *folder.rglob("*"))]:
            os.chown(path, ORDINARY_USER, ORDINARY_USER)
    with run_referee(
        fallback_host, own_cgroups, "ordinary", "held = b'x' * (128 << 20); print('unharmed')"
    ) as referee:
        assert referee.printed == {"enforced": True, "memory": True}
        assert list_sandbox_cgroups(own_cgroups)


if IS_ROOT:

    def test_an_unprivileged_worker_falls_back_where_no_cgroup_is_delegated(fallback_host, own_cgroups):
        with run_referee(fallback_host, own_cgroups, "ordinary") as referee:
            assert referee.printed == {"enforced": False, "memory": False}
            assert list_sandbox_cgroups(own_cgroups) == []
