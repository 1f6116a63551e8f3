"""Which v2 cgroups are taken, with folders and scripts that stand in for the kernel and systemd.

`./dev trial up` and `./dev trial systemd` try the real ones.
"""

import os
from pathlib import Path

import pytest

from hotel_workers.sandbox import delegation
from hotel_workers.sandbox.hierarchies import WORKERS_LEAF, NoCgroupsError, claim_hierarchies
from tests.workers.sandbox.test_host_detection import make_v2_hierarchy, write_tree

TERMINAL = "user.slice/user@1000.service/app.slice/tmux-spawn-1.scope"


class Machine:
    """Its programs record their arguments. `systemctl` prints `answer`, and `busctl` fails."""

    def __init__(self, folder, monkeypatch):
        self.folder, self.marks, self.uid = folder, {}, 1000
        record = f'#!/bin/sh\necho "${{0##*/}} $*" >> {folder}/calls\n'
        scripts = {"systemctl": f"{record}cat {folder}/answer", "busctl": f"{record}exit 1"}
        write_tree(folder, {"calls": "", "answer": "no", **scripts})
        for name in scripts:
            (folder / name).chmod(0o755)
        monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
        monkeypatch.setattr(delegation, "_SYSTEMD_IS_RUNNING", folder)
        monkeypatch.setattr(delegation, "_keep_session_open", lambda: None)
        monkeypatch.setattr(os, "geteuid", lambda: self.uid)
        monkeypatch.setattr(os, "getxattr", self._read_mark)
        monkeypatch.setattr(
            os, "setxattr", lambda path, name, value: self.marks.update({(path, name): value})
        )

    def _read_mark(self, path, name):
        if (path, name) not in self.marks:
            raise OSError("no such attribute")
        return self.marks[path, name]

    def takes(self, path, files=None, **options):
        tree = make_v2_hierarchy(write_tree(self.folder / "sys" / path, files or {}), **options)
        try:
            claim_hierarchies([tree])
        except NoCgroupsError:
            assert (tree.folder / "cgroup.subtree_control").read_text() == ""
            return False
        return True

    def calls(self, program):
        return [line for line in Path(self.folder, "calls").read_text().splitlines() if program in line]


@pytest.fixture
def machine(tmp_path, monkeypatch):
    return Machine(tmp_path, monkeypatch)


@pytest.mark.parametrize(("uid", "manager"), [(1000, "--user"), (0, "--system")])
def test_a_terminals_writable_scope_is_left_alone_and_a_delegated_one_is_asked_for(machine, uid, manager):
    machine.uid = uid
    assert not machine.takes(TERMINAL, {f"{WORKERS_LEAF}/cgroup.procs": ""})
    (request,) = machine.calls("busctl")
    assert request.startswith(f"busctl {manager} ")
    assert f" PIDs au 1 {os.getpid()} Delegate b true " in request


@pytest.mark.parametrize(
    ("path", "files"),
    [
        ("system.slice/hotel-worker.service", {}),
        (TERMINAL, {"memory.max": "2147483648\n"}),
        (TERMINAL, {"memory.max": "max\n", "cpu.max": "50000 100000\n"}),
    ],
)
def test_a_service_or_a_scope_with_a_limit_is_never_left(machine, path, files):
    assert not machine.takes(path, files)
    assert machine.calls("busctl") == []


@pytest.mark.parametrize(
    ("uid", "limited", "moves"),
    [
        (1000, "user.slice/user-1000.slice/user@1000.service/small.slice", False),
        (1000, "user.slice/user-1000.slice/user@1000.service/app.slice", True),
        (1000, "user.slice/user-1000.slice", True),
        (0, "user.slice/user-1000.slice", False),
        (0, "system.slice", True),
    ],
)
def test_a_scope_is_left_only_if_the_limits_of_its_slices_will_still_hold(machine, uid, limited, moves):
    machine.uid = uid
    write_tree(machine.folder / "sys" / limited, {"memory.max": "2147483648\n"})
    assert not machine.takes(f"{limited}/a.scope")
    assert bool(machine.calls("busctl")) == moves


@pytest.mark.parametrize(("path", "manager"), [(TERMINAL, "--user"), ("system.slice/a.service", "--system")])
def test_an_unmarked_unit_is_taken_on_the_word_of_its_systemd_which_is_asked_once(machine, path, manager):
    (machine.folder / "answer").write_text("yes\n")
    assert machine.takes(path)
    assert machine.takes(path)
    (question,) = machine.calls("systemctl")
    assert (question.split()[1], question.split()[-1]) == (manager, Path(path).name)


def test_a_unit_that_systemd_has_marked_is_taken(machine):
    machine.uid = 0
    machine.marks[machine.folder / "sys/a.service", "trusted.delegate"] = b"1"
    assert machine.takes("a.service")
    assert machine.calls("ctl") == []


def test_a_containers_own_cgroup_is_taken_unless_systemd_runs_in_it(machine):
    machine.uid = 0
    assert machine.takes("plain", is_top=True)
    assert not machine.takes("booted", {"init.scope/cgroup.procs": "1\n"}, is_top=True)


def test_without_systemd_a_cgroup_is_its_owners_but_root_owns_them_all(machine):
    assert machine.takes("given")
    machine.uid = 0
    assert not machine.takes("any")
