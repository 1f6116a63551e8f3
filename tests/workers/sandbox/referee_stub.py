"""A process that starts one bot and waits to be killed. Its arguments: FOLDER MODE [CGROUP_PROCS...]"""

import json
import os
import signal
import socket
import sys
import time
from pathlib import Path

from hotel_contracts.limits import Limits
from hotel_workers.launching import Command
from hotel_workers.sandbox import Sandbox, handshake, watchdog
from hotel_workers.sandbox.seccomp import compile_filter
from tests.workers.sandbox.harness import ORDINARY_USER, PYTHON, wait_until


def print_json(value):
    print(json.dumps(value), flush=True)


def stall(_handshake):
    print_json("stalled")
    time.sleep(300)


def die(_handshake):
    print_json("dying")
    os.kill(os.getpid(), signal.SIGKILL)


def main(folder, mode, *cgroups):
    for procs in cgroups:
        Path(procs).write_text("0")
    if "ordinary" in mode and os.geteuid() == 0:
        compile_filter(allow_fork=True, has_cgroup=True)
        os.setgroups([])
        os.setgid(ORDINARY_USER)
        os.setuid(ORDINARY_USER)
    sandbox = Sandbox((), (), "a test") if "fallback" in mode else Sandbox.open()
    if "no-watchdog" in mode:
        watchdog._SCRIPT = "read -r _"
    if "half-started" in mode:
        handshake.Handshake.read_init_pid = stall
    if "just-spawned" in mode:
        handshake.Handshake.read_init_pid = die
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{folder}/lone.sock")
        command = Command((*PYTHON, "bot.py"), Path(folder, "bot"))
        bot = sandbox.start(command, listener.getsockname(), Limits(memory_mib=64))
        wait_until(lambda: bot.read_output() or bot.out_of_memory())
        print_json(
            {"enforced": all(guard.enforced for guard in sandbox.guards), "memory": bot.out_of_memory()}
        )
        time.sleep(300)


if __name__ == "__main__":
    main(*sys.argv[1:])
