"""The seccomp and AppArmor profiles of a worker's container."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hotel_workers.sandbox import seccomp

DEPLOY = Path(__file__).parents[2] / "deploy"
PROFILE = json.loads((DEPLOY / "seccomp.json").read_text())
ALLOWED = {name for rule in PROFILE["syscalls"] for name in rule["names"]}

# As a container's runtime does, this loads the profile with libseccomp, for itself and all that it starts.
UNDER_THE_PROFILE = """
import ctypes, errno, json, socket, sys, pyseccomp as s
profile = json.load(sys.stdin)
rules = s.SyscallFilter(s.ERRNO(profile["defaultErrnoRet"]))
for rule in profile["syscalls"]:
    conditions = [s.Arg(each["index"], s.EQ, each["value"]) for each in rule.get("args", [])]
    for name in set(rule["names"]) - set(sys.argv):
        if (number := s.resolve_syscall(s.Arch.NATIVE, name)) >= 0:
            rules.add_rule(s.ALLOW, number, *conditions)
rules.load()
libc = ctypes.CDLL(None, use_errno=True)
assert (libc.setns(-1, 0), ctypes.get_errno()) == (-1, errno.ENOSYS)
from hotel_workers.sandbox import Sandbox
Sandbox.open()
"""


@pytest.mark.parametrize("removed", ["", "pivot_root"])
def test_bubblewrap_makes_a_sandbox_under_the_seccomp_profile(removed):
    command = [sys.executable, "-c", UNDER_THE_PROFILE, removed]
    done = subprocess.run(command, input=json.dumps(PROFILE), capture_output=True, text=True)
    assert (done.returncode, removed in done.stderr) == (bool(removed), True), done.stderr


def test_the_seccomp_profile_allows_all_that_a_bot_may_call_and_no_known_way_out():
    lists = (seccomp._FILES, seccomp._MEMORY, seccomp._WAITING, seccomp._SIGNALS, seccomp._PROCESS)
    assert set(" ".join([*lists, seccomp._SOCKETS]).split()) <= ALLOWED
    assert not ALLOWED & {"bpf", "io_uring_setup", "keyctl", "perf_event_open", "ptrace", "userfaultfd"}


def test_apparmor_compiles_the_profile_under_the_name_that_the_deployments_use(tmp_path):
    parser = shutil.which("apparmor_parser", path=f"{os.environ['PATH']}:/usr/sbin:/sbin")
    command = [parser, "--skip-kernel-load", "--skip-cache", DEPLOY / "apparmor" / "hotel-worker"]
    features = ["--kernel-features", "/etc/apparmor.d/abi/3.0"]
    subprocess.run([*command, *features, "--ofile", tmp_path / "compiled"], check=True)
    assert (tmp_path / "compiled").stat().st_size
    name = subprocess.check_output([*command, "--names"], text=True).strip()
    assert f"apparmor={name}\n" in (DEPLOY / "compose.yaml").read_text()
    assert f"localhostProfile: {name}}}" in (DEPLOY / "kubernetes" / "worker.yaml").read_text()
