"""Machines unlike the one that runs the tests, as folders that stand in for /proc and /sys."""

import errno
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from hotel_workers.launching import LaunchError
from hotel_workers.sandbox import Sandbox, launcher
from hotel_workers.sandbox.advice import suggest_fix
from hotel_workers.sandbox.hierarchies import (
    WORKERS_LEAF,
    Hierarchy,
    NoCgroupsError,
    claim_hierarchies,
    find_hierarchies,
)

NO_NAMESPACE = "bwrap: No permissions to create new namespace, likely because the kernel does not allow it."
FILTERED = {"proc/self/status": "Name:\tpython\nSeccomp:\t2\n"}
MASKED = {"proc/self/mountinfo": "8 7 0:5 /sys /proc/sys ro,nosuid - proc proc rw\n"}
RESTRICTED = {"proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1\n"}


def write_tree(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def make_v2_hierarchy(folder, offered="cpu io memory pids", **options):
    files = {"cgroup.controllers": offered, "cgroup.subtree_control": "", "cgroup.procs": "41\n"}
    return Hierarchy(2, write_tree(folder, files), frozenset(), **options)


def test_v1_trees_are_found_when_a_container_mounts_only_its_own_part(tmp_path):
    files = {
        "cgroup": "3:cpu,cpuacct:/docker/a\n2:memory:/docker/a/b\n1:pids:/elsewhere\n4:name=systemd:/\n",
        "mountinfo": "1 0 0:1 /docker/a /sys/cpu\\040time rw - cgroup cgroup rw,cpu,cpuacct\n"
        "2 0 0:2 /docker/a /sys/memory rw shared:4 - cgroup cgroup rw,memory\n"
        "3 0 0:3 /docker/a /sys/pids rw - cgroup cgroup rw,pids\n",
    }
    assert find_hierarchies(write_tree(tmp_path, files)) == [
        Hierarchy(1, Path("/sys/cpu time"), frozenset({"cpu", "cpuacct"})),
        Hierarchy(1, Path("/sys/memory/b"), frozenset({"memory"})),
    ]


@pytest.mark.parametrize("own", ["/hotel.service", f"/hotel.service/{WORKERS_LEAF}"])
def test_a_worker_that_has_moved_to_the_leaf_finds_the_same_v2_cgroup(tmp_path, own):
    files = {"cgroup": f"0::{own}\n", "mountinfo": "1 0 0:1 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n"}
    assert [tree.folder for tree in find_hierarchies(write_tree(tmp_path, files))] == [
        Path("/sys/fs/cgroup/hotel.service")
    ]


def test_processes_move_to_a_leaf_before_v2_controllers_are_handed_down(tmp_path, monkeypatch):
    tree = make_v2_hierarchy(tmp_path, is_top=True)
    moved, write_text = tmp_path / WORKERS_LEAF / "cgroup.procs", Path.write_text

    def as_the_kernel(path, text):
        if path.name == "cgroup.subtree_control" and not moved.exists():
            raise OSError(errno.EBUSY, "busy")
        write_text(path, text)

    monkeypatch.setattr(Path, "write_text", as_the_kernel)
    assert claim_hierarchies([tree])[0].controllers == {"cpu", "memory", "pids"}
    assert moved.read_text() == "41"
    assert (tmp_path / "cgroup.subtree_control").read_text() == "+cpu +memory +pids"


def test_missing_v2_controllers_are_named(tmp_path):
    with pytest.raises(NoCgroupsError, match="controllers memory"):
        claim_hierarchies([make_v2_hierarchy(tmp_path, offered="cpu pids", is_top=True)])


@pytest.mark.parametrize(
    ("in_container", "advice"), [(False, "Delegate=yes"), (True, "usual in a container")]
)
def test_a_cgroup_that_refuses_children_means_the_fallback(tmp_path, monkeypatch, in_container, advice):
    monkeypatch.setattr("hotel_workers.sandbox.guards.is_in_container", lambda: in_container)
    gone = Hierarchy(2, tmp_path / "gone", frozenset({"memory", "pids"}))
    monkeypatch.setattr(launcher, "claim_hierarchies", lambda trees: (gone,))
    sandbox = Sandbox.open()
    assert re.match(f"Bots run without cgroups.*gone.*{advice}", sandbox.warning)
    weak = [guard for guard in sandbox.guards if not guard.enforced]
    assert [guard.name for guard in weak] == ["memory", "tasks", "CPU share"]
    assert all("gone" in guard.fix and advice in guard.fix for guard in weak)


@pytest.mark.parametrize(
    ("error", "files", "advice"),
    [
        ("bwrap: Unknown option --disable-userns", {}, "0.8 or later"),
        ("No space", {"proc/sys/user/max_user_namespaces": "0\n"}, "user.max_user_namespaces=15000"),
        ("No permissions", {"proc/sys/kernel/unprivileged_userns_clone": "0\n"}, "userns_clone=1"),
        ("uid map", {"proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1\n"}, "apparmor_parser"),
        (NO_NAMESPACE, FILTERED, "remove RestrictNamespaces"),
        ("bwrap: Can't mount proc on /newroot/proc", {}, "remove ProtectKernelTunables"),
        ("root could not stage files: unshare: Operation not permitted", FILTERED, "as an ordinary user"),
        (
            "bwrap: setting up uid map: Permission denied",
            {".dockerenv": "", "proc/sys/kernel/apparmor_restrict_unprivileged_userns_force": "1\n"},
            "userns_force=0",
        ),
        ("Something new", {}, "Linux 5.14"),
    ],
)
def test_each_known_obstacle_has_its_advice(tmp_path, error, files, advice):
    assert advice in suggest_fix(error, write_tree(tmp_path, files))


@pytest.mark.parametrize(
    ("error", "profile", "files", "options"),
    [
        (NO_NAMESPACE, "docker-default (enforce)", FILTERED | MASKED, ["seccomp", "apparmor", "systempaths"]),
        (NO_NAMESPACE, "hotel-worker (enforce)", FILTERED | RESTRICTED, ["seccomp"]),
        (
            "bwrap: Failed to make / slave: Permission denied",
            "docker-default (enforce)",
            FILTERED,
            ["apparmor"],
        ),
        ("bwrap: setting up uid map: Permission denied", "unconfined", RESTRICTED, ["apparmor"]),
        ("bwrap: Can't mount proc on /newroot/proc", "unconfined", FILTERED, ["systempaths"]),
        ("Something new", "hotel-worker (enforce)", FILTERED | RESTRICTED, []),
    ],
)
def test_a_container_is_told_only_of_the_options_that_it_lacks(tmp_path, error, profile, files, options):
    files = files | {".dockerenv": "", "proc/self/attr/current": f"{profile}\n"}
    advice = suggest_fix(error, write_tree(tmp_path, files))
    assert re.findall(r"--security-opt (\w+)=", advice) == options
    assert not re.search("(apparmor|seccomp)=unconfined", advice)


def test_a_failing_bubblewrap_is_quoted_with_the_fix(monkeypatch):
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        folder = write_tree(
            Path(name), {"bwrap": "#!/bin/sh\necho 'bwrap: Unknown option --size' >&2; exit 1"}
        )
        for path in (folder, folder / "bwrap"):
            path.chmod(0o755)
        monkeypatch.setenv("PATH", name)
        with pytest.raises(LaunchError, match=r"Unknown option --size.*too old"):
            Sandbox.open()


def test_elsewhere_than_linux_it_imports_and_says_what_it_needs():
    source = """
import sys, hotel_workers.launching
sys.modules.update(resource=None, fcntl=None, pyseccomp=None, psutil=None)
from hotel_workers.sandbox import Sandbox, remove_stale_cgroups
sys.platform = "darwin"
print(remove_stale_cgroups())
Sandbox.open()
"""
    result = subprocess.run([sys.executable, "-c", source], capture_output=True, text=True)
    assert result.stdout == "0\n"
    assert "LaunchError: The sandbox needs Linux" in result.stderr
