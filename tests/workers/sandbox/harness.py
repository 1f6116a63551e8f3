"""Stands in for a worker in the sandbox's tests: it has a private folder, starts bots and removes guards.

The product has no switch for a guard. Tests remove one by editing bubblewrap's command line.
"""

import contextlib
import io
import json
import os
import resource  # noqa: F401 (the sandbox imports it late, when a test may have dropped root)
import socket
import tempfile
import textwrap
import time
from pathlib import Path

import psutil

from hotel_contracts.limits import Limits
from hotel_workers.launching import Command
from hotel_workers.sandbox import Sandbox
from hotel_workers.sandbox.handshake import Handshake
from hotel_workers.sandbox.seccomp import compile_filter

IS_ROOT = os.geteuid() == 0
ORDINARY_USER = 61234
PYTHON = ("/usr/bin/python3", "-I", "-S", "-u")

PRELUDE = """
import os, sys, time

def works(action, *arguments):
    try:
        action(*arguments)
    except (OSError, RuntimeError):
        return False
    return True

def report(value):
    print(__import__("json").dumps(value))
"""


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "The condition was not met in time."
        time.sleep(0.005)
    return outcome


def succeeded(result):
    return result.exit_status == 0 and not (
        result.timed_out or result.out_of_memory or result.output_too_large
    )


def find_processes(pid, marker):
    """The living descendants of a process that have `marker` among their arguments."""
    found = []
    for child in psutil.Process(pid).children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if marker in child.cmdline():
                found.append(child)
    return found


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def read_all_output(bot):
    """Return all that a bot prints until it exits, or is killed for using too much memory."""
    chunks = []

    def ended():
        bot.out_of_memory()
        status = bot.exit_status()
        chunks.extend(iter(bot.read_output, b""))
        return status is not None

    wait_until(ended)
    return b"".join(chunks).decode()


@contextlib.contextmanager
def as_ordinary_user():
    """Root stays only as the saved id, which no program that we start inherits."""
    # Import pyseccomp now, because it may be installed under root's home.
    compile_filter(allow_fork=True, has_cgroup=True)
    groups = os.getgroups()
    os.setgroups([])
    os.setresgid(ORDINARY_USER, ORDINARY_USER, 0)
    os.setresuid(ORDINARY_USER, ORDINARY_USER, 0)
    try:
        yield
    finally:
        os.setresuid(0, 0, 0)
        os.setresgid(0, 0, 0)
        os.setgroups(groups)


class Harness:
    def __init__(self, stack, monkeypatch, *, cgroups, drop_root):
        self.cgroups = cgroups
        self.stack = stack
        self.monkeypatch = monkeypatch
        self.as_worker = as_ordinary_user if drop_root else contextlib.nullcontext
        with self.as_worker():
            self.private = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        self.hide()

    def hide(self, *hidden):
        with self.as_worker():
            self.sandbox = Sandbox.open(hidden=hidden) if self.cgroups else Sandbox(hidden, (), "a test")
        if self.cgroups:
            assert [guard.fix for guard in self.sandbox.guards if not guard.enforced] == []

    def write(self, name, text="canary"):
        """Write a world-readable file, which only the private folder around it protects."""
        path = self.private / name
        with self.as_worker():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
            for place in (path, *path.parents[: name.count("/")]):
                place.chmod(place.stat().st_mode | 0o755)
        return path

    def listen(self, name):
        listener = self.stack.enter_context(socket.socket(socket.AF_UNIX))
        with self.as_worker():
            listener.bind(str(self.private / name))
        listener.listen()
        listener.settimeout(60)
        return listener

    def command(self, source, *arguments, name="bot", **options):
        entry = self.write(f"{name}/bot.py", PRELUDE + textwrap.dedent(source))
        return Command((*PYTHON, "bot.py", *map(str, arguments)), entry.parent, **options)

    def start(self, command, **limits):
        name = f"{os.urandom(4).hex()}.sock"
        self.referee = self.listen(name)
        with self.as_worker():
            bot = self.sandbox.start(command, self.private / name, Limits(**limits))
        self.stack.callback(bot.close)
        return bot

    def start_ready(self, command, **limits):
        """Start a bot, and wait until it prints "ready"."""
        bot = self.start(command, **limits)
        printed = bytearray()
        wait_until(lambda: printed.extend(bot.read_output()) or b"\n" in printed)
        assert printed == b"ready\n"
        return bot

    def run_probe(self, source, *arguments, limits=None, **options):
        """Run a small bot, and return the value that it reports."""
        printed = read_all_output(self.start(self.command(source, *arguments, **options), **(limits or {})))
        assert "Traceback" not in printed, printed
        return json.loads(printed)

    def build(self, line, *, limits=None, output=None, max_output_bytes=64 << 20):
        """Without `output`, the command's standard output goes to the log."""
        argv = ("sh", "-c", line if output else f"exec >&2; {line}")
        command = Command(argv, self.write("source/README").parent)
        with self.as_worker():
            return self.sandbox.run(
                command, Limits(**(limits or {})), output or io.BytesIO(), max_output_bytes
            )

    def edit_argv(self, edit):
        """From now on, `edit` changes each sandbox's command line in place before it runs."""
        spawn = Handshake.spawn

        def edited(handshake, argv, *pipes):
            edit(argv)
            return spawn(handshake, argv, *pipes)

        self.monkeypatch.setattr(Handshake, "spawn", edited)

    def drop_option(self, option, values=0):
        def edit(argv):
            start = next(at for at, word in enumerate(argv) if word.partition("=")[0] == option)
            del argv[start : start + 1 + values]

        self.edit_argv(edit)

    def drop_cgroups(self):
        self.edit_argv(lambda argv: argv.__delitem__(slice(4, argv.index("--"))))

    def make_writable(self, target):
        def edit(argv):
            argv[argv.index(target) - 2] = "--bind"

        self.edit_argv(edit)
