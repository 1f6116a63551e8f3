"""The files of a fresh Debian, which a trial prepares on the host and then boots."""

import argparse
import os
import re
import shutil
import ssl
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.docs.pages import ROOT, blocks

SUITE = "trixie"
PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin"
_MACHINE = ("linux-image-cloud-amd64", "systemd-sysv", "libpam-systemd", "dbus-user-session")
_FOR_TRIALS = ("apparmor", "apparmor-profiles", "tmux")
_STARTED = time.monotonic()


def say(text):
    print(f"[{time.monotonic() - _STARTED:4.0f} s] {text}", flush=True)


def read_recipe():
    """Return the commands of docs/systemd.md: those that install, and those that configure and start."""
    return [split_commands(text) for language, text in blocks("docs/systemd.md") if language == "sh"]


def split_commands(script):
    """A command goes on until the shell finds it complete."""
    commands, pending = [], ""
    for line in filter(None, script.splitlines()):
        pending += f"{line}\n"
        parsed = subprocess.run(["bash", "-n"], input=pending, capture_output=True, text=True)
        if not (parsed.stderr or line.endswith("\\")):
            commands.append(pending.strip())
            pending = ""
    assert not pending, f"This command does not end: {pending}"
    return commands


def copy_checkout(target):
    """Copy what a clone would have if everything were committed."""
    argv = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(argv, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, target / name)


class Debian:
    def __init__(self, tree):
        self.tree = tree

    def path(self, name):
        return self.tree / name.lstrip("/")

    def write(self, name, text):
        self.path(name).parent.mkdir(parents=True, exist_ok=True)
        self.path(name).write_text(text)

    def run(self, command, folder="/"):
        """Run a command in a chroot at the host's speed, with the host's way to the package registries."""
        say(f"chroot# {command}")
        env = {"PATH": PATH, "HOME": "/root", "LANG": "C.UTF-8", "DEBIAN_FRONTEND": "noninteractive"}
        env |= {k: v for k, v in os.environ.items() if re.fullmatch(r"(?i)\w+_proxy|pip_index_url", k)}
        argv = ["bwrap", "--bind", self.tree, "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/run"]
        argv += ["--unshare-pid", "--die-with-parent", "--chdir", folder]
        for name in ("/etc/resolv.conf", "/etc/hosts"):
            argv += ["--ro-bind", name, name]
        if authorities := ssl.get_default_verify_paths().cafile:
            env["PIP_CERT"] = "/run/authorities.pem"
            argv += ["--ro-bind", authorities, env["PIP_CERT"]]
        _run_quietly([*argv, "bash", "-ec", command], env=env)


def _run_quietly(argv, **options):
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr


@contextmanager
def fresh_debian(description):
    """Read a trial's command line, and yield a Debian that has the recipe's packages."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--debian", type=Path, metavar="DIR", help="keep the fresh Debian here, and reuse it")
    kept = parser.parse_args().debian
    if os.geteuid() != 0:
        sys.exit("This trial needs root, to make the guest's files.")
    # It needs 5 GB, and /tmp may be in memory.
    with tempfile.TemporaryDirectory(prefix="hotel-trial-", dir="/var/tmp") as scratch:
        debian = Debian(Path(scratch, "tree"))
        if kept and (kept / "etc/debian_version").exists():
            _run_quietly(["cp", "-aT", kept, debian.tree])
        else:
            _bootstrap(debian)
            if kept:
                _run_quietly(["cp", "-aT", debian.tree, kept])
        debian.write("/etc/hostname", "trial\n")
        debian.write("/etc/hosts", "127.0.0.1 localhost trial\n")
        yield debian


def _bootstrap(debian):
    say(f"Making a Debian {SUITE} ...")
    line = next(command for command in read_recipe()[0] if command.startswith("apt-get install"))
    packages = [*_MACHINE, *_FOR_TRIALS, *(word for word in line.split()[2:] if word[0].isalpha())]
    options = ["--variant=important", "--dpkgopt=force-unsafe-io", f"--include={','.join(packages)}"]
    _run_quietly(["mmdebstrap", "--mode=root", *options, SUITE, debian.tree, "http://deb.debian.org/debian"])
