"""A Debian booted under QEMU's emulation, with a root shell on a serial port."""

import base64
import socket
import subprocess
import time
from contextlib import contextmanager

from tests.trials.debian import PATH, say

SLOW_MACHINE = {
    "HOTEL_DEALS": "1",
    "HOTEL_LADDER_QUEUE": "1",
    "HOTEL_TICK_SECONDS": "5",
    "HOTEL_LEASE_SECONDS": "600",
    "HOTEL_LIMIT_STARTUP_SECONDS": "300",
    "HOTEL_LIMIT_GAME_SECONDS": "60",
    "HOTEL_LIMIT_DECISION_SECONDS": "1",
}
_TIMEOUT_SECONDS = 1800
_MASKED = ("apparmor.service", "getty.target", "timers.target", "e2scrub_reap.service")
# Each line that arrives is a command, and each answer is its status and its output, all in Base64.
_SHELL = """
exec <>/dev/ttyS1 >&0
stty raw -echo
set -o pipefail
echo ready
while read -r _line; do
  rm -f /run/output
  eval "$(base64 -d <<<"$_line")" </dev/null >/run/output 2>&1
  echo "$? $(base64 -w0 /run/output)"
done
"""
_SHELL_UNIT = f"""
[Unit]
After=multi-user.target
[Service]
Environment=PATH={PATH} HOME=/root LANG=C.UTF-8
ExecStart=/bin/bash /root/shell
"""


class Guest:
    def __init__(self, line):
        self._line = line

    def run(self, command, *, show=True):
        """Run a command in the guest's one shell, and return its output. It must succeed."""
        if show:
            say(f"guest# {command}")
        self._line.write(base64.b64encode(command.encode()) + b"\n")
        self._line.flush()
        status, _, encoded = self._line.readline().partition(b" ")
        output = base64.b64decode(encoded).decode(errors="replace").strip()
        assert status == b"0", f"{command} failed:\n{output}"
        if show and output:
            print(output, flush=True)
        return output


def wait_for(what, probe):
    """Return the probe's first true value. It is asked seldom, because the guest has one processor."""
    say(f"Waiting for {what} ...")
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    while not (answer := probe()):
        assert time.monotonic() < deadline, f"Still waiting for {what}."
        time.sleep(15)
    return answer


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def boot(debian, port, *, without=()):
    """Boot it `without` these units. The host's loopback leads to `port`, and the guest can reach nothing."""
    folder = debian.tree.parent
    settings = " ".join(f"{name}={value}" for name, value in SLOW_MACHINE.items())
    manager = f"[Manager]\nDefaultTimeoutStartSec={_TIMEOUT_SECONDS}\nDefaultEnvironment={settings}\n"
    debian.write("/etc/systemd/system.conf.d/slow.conf", manager)
    debian.write("/root/shell", _SHELL)
    debian.write("/etc/systemd/system/shell.service", _SHELL_UNIT)
    say("Booting ...")
    subprocess.run(["mke2fs", "-q", "-t", "ext4", "-d", debian.tree, folder / "disk", "6G"], check=True)
    kernel = [
        "root=/dev/vda rw console=ttyS0 quiet net.ifnames=0 mitigations=off systemd.wants=shell.service"
    ]
    kernel += [f"systemd.mask={unit}" for unit in (*_MASKED, *without)]
    with socket.create_server(str(folder / "shell"), family=socket.AF_UNIX) as listener:
        listener.settimeout(60)
        argv = [
            *("qemu-system-x86_64", "-accel", "tcg", "-cpu", "Nehalem", "-m", "3G", "-nodefaults"),
            # The guest's clock counts instructions, so a busy host makes it slower but causes no time-outs.
            *("-icount", "shift=0"),
            *("-display", "none", "-no-reboot", "-device", "virtio-rng-pci", "-append", " ".join(kernel)),
            *("-kernel", debian.path("/vmlinuz"), "-initrd", debian.path("/initrd.img")),
            *("-drive", f"file={folder}/disk,format=raw,if=virtio,cache=unsafe"),
            *("-nic", f"user,model=virtio-net-pci,restrict=on,hostfwd=tcp:127.0.0.1:{port}-:{port}"),
            *("-serial", f"file:{folder}/console", "-serial", f"unix:{folder}/shell"),
        ]
        with subprocess.Popen(argv, stdin=subprocess.DEVNULL) as qemu:
            try:
                with listener.accept()[0] as connection, connection.makefile("rwb") as line:
                    connection.settimeout(_TIMEOUT_SECONDS)
                    assert line.readline().strip() == b"ready", (folder / "console").read_text()
                    yield from _use(Guest(line))
            finally:
                qemu.kill()


def _use(guest):
    guest.run("ip address add 10.0.2.15/24 dev eth0 && ip link set eth0 up", show=False)
    guest.run("cat /etc/debian_version; uname -r; systemctl --version | sed -n 1p; bwrap --version")
    assert guest.run("stat -f -c %T /sys/fs/cgroup", show=False) == "cgroup2fs"
    try:
        yield guest
    except AssertionError:
        guest.run("journalctl --no-pager -n 100")
        raise
