"""A trial of a deployment runs in namespaces and cgroups of its own.

When it ends, however it ends, the kernel removes every process, interface and mount in those namespaces.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

_FOLDER = "TRIAL_FOLDER"
_ARGUMENTS = "TRIAL_ARGUMENTS"
_CGROUPS = Path("/sys/fs/cgroup")
# The first process of a namespace inherits its orphans, and a shell reaps them.
_INIT = ["sh", "-c", '"$@"; exit $?', "trial"]
_JOIN = ["sh", "-c", 'while [ "$1" != -- ]; do echo 0 > "$1" || exit; shift; done; shift; exec "$@"', "trial"]


def run(*command, **options):
    """Return its output. If it fails, the trial ends with all that it said."""
    options.setdefault("stdin", None if "input" in options else subprocess.DEVNULL)
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", **options)
    assert done.returncode == 0, f"{' '.join(map(str, command))}\n{done.stdout[-6000:]}{done.stderr[-6000:]}"
    return done.stdout


def require(advice_by_program):
    if os.geteuid() != 0:
        sys.exit("This trial needs root.")
    os.environ["PATH"] += ":/usr/sbin:/sbin"
    if missing := {advice for program, advice in advice_by_program.items() if not shutil.which(program)}:
        sys.exit("\n  ".join(["This trial needs more programs on its PATH:", *sorted(missing)]))


def get_folder():
    """Return the trial's temporary folder, or None outside its namespaces."""
    return Path(os.environ[_FOLDER]) if _FOLDER in os.environ and os.getppid() == 1 else None


def get_arguments():
    return json.loads(os.environ[_ARGUMENTS])


def enter(*arguments, own_network):
    """Run this program again inside, with these arguments, and return its exit status."""
    unshare = ["unshare", "--mount", "--cgroup", "sh", "-ec", _describe_remounts() + 'exec "$@"', "trial"]
    unshare += ["unshare", "--ipc", "--pid", "--fork", "--kill-child", "--mount-proc"]
    with tempfile.TemporaryDirectory(prefix="trial-") as folder, _make_cgroups() as join:
        inside = [*join, *unshare, *["--net"] * own_network, *_INIT, sys.executable, *sys.orig_argv[1:]]
        env = os.environ | {_FOLDER: folder, _ARGUMENTS: json.dumps(list(map(str, arguments)))}
        with subprocess.Popen(inside, env=env, stdin=subprocess.DEVNULL, start_new_session=True) as trial:
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                signal.signal(number, lambda *_: trial.kill())
            return trial.wait()


def _describe_remounts():
    """Return a script that makes the trial's cgroups the top ones."""
    script = "".join(f"umount {point}; mount {how} cgroup {point}; " for point, how, _ in _list_hierarchies())
    if _is_unified():
        # A cgroup of version 2 can have processes, or children with controllers, but not both.
        script += f"mkdir {_CGROUPS}/main; echo 0 > {_CGROUPS}/main/cgroup.procs; "
    return script


def _is_unified():
    return (_CGROUPS / "cgroup.controllers").exists()


def _list_hierarchies():
    """Yield each one's mount point, the options that mount it, and this process's cgroup in it."""
    lines = [line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines()]
    for mount in Path("/proc/self/mounts").read_text().splitlines():
        _, point, kind, options, *_ = mount.split()
        for _, controllers, own in lines if point.startswith(str(_CGROUPS)) else ():
            if kind == "cgroup2" and not controllers:
                yield Path(point), f"-t {kind}", own
            elif kind == "cgroup" and set(controllers.split(",")) <= set(options.split(",")):
                yield Path(point), f"-t {kind} -o {controllers}", own


@contextmanager
def _make_cgroups():
    """Yield the start of a command line that runs the rest of it in new cgroups."""
    if _is_unified() and Path("/run/systemd/system").is_dir():
        # A shell's cgroup belongs to systemd, and has no controllers to give to its children.
        yield ["systemd-run", "--quiet", "--scope", "--collect", "--property=Delegate=yes"]
        return
    made = []
    try:
        for point, _, own in _list_hierarchies():
            parent = point / own.lstrip("/")
            (cgroup := parent / f"trial-{os.getpid()}").mkdir()
            made.append(cgroup)
            if (parent / "cgroup.clone_children").exists() and (parent / "cpuset.cpus").exists():
                for name in ("cpuset.cpus", "cpuset.mems"):
                    (cgroup / name).write_text((parent / name).read_text())
        yield [*_JOIN, *(cgroup / "cgroup.procs" for cgroup in made), "--"]
    finally:
        for cgroup in made:
            for folder, _, _ in os.walk(cgroup, topdown=False):
                while Path(folder, "cgroup.procs").read_text():  # The kernel is still ending them.
                    time.sleep(0.1)
                Path(folder).rmdir()


def hide_the_machine():
    """Inside, give the trial its own folders for run-time state."""
    assert get_folder()
    resolver = Path("/etc/resolv.conf").resolve()
    name_servers = resolver.read_bytes()
    for folder in ("/run", "/dev/shm"):
        run("mount", "-t", "tmpfs", "tmpfs", folder)
    if not resolver.exists():  # It was under /run.
        resolver.parent.mkdir(parents=True, exist_ok=True)
        resolver.write_bytes(name_servers)


def _read_cpu_seconds():
    if _is_unified():
        return int((_CGROUPS / "cpu.stat").read_text().split()[1]) / 1e6
    return int((_CGROUPS / "cpuacct" / "cpuacct.usage").read_text()) / 1e9


@contextmanager
def step(title):
    """Print what a step cost, in all of the trial's processes. It follows `hide_the_machine`."""
    print(f"{title} ...", flush=True)
    cpu, wall = _read_cpu_seconds(), time.monotonic()
    yield
    print(f"  passed: {_read_cpu_seconds() - cpu:.0f} s of CPU, {time.monotonic() - wall:.0f} s", flush=True)
