"""The arena's own processes, and ways to stop, freeze and kill them."""

import errno
import signal
import subprocess
from contextlib import suppress

import psutil

from tests.platform.processes import HOTEL, build_environment

_DISK_MIB = 128


class Service:
    """A `hotel` command, on a machine of its own or the platform's. Its log outlasts restarts."""

    def __init__(self, name, words, variables, logs, machine=None, program=HOTEL):
        self.name, self.machine, self.log = name, machine, logs / f"{name}.log"
        command = [*program, *words]
        self._command = machine.command(command) if machine else command
        self._env = build_environment(variables | {"PGAPPNAME": name})
        self.process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self._command, env=self._env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    def family(self):
        """Its processes, parents first."""
        with suppress(psutil.NoSuchProcess):
            if self.process.poll() is None:
                first = psutil.Process(self.process.pid)
                return [first, *first.children(recursive=True)]
        return []

    def freeze(self):
        frozen = []
        while fresh := [process for process in self.family() if process not in frozen]:
            send(signal.SIGSTOP, fresh)
            frozen += fresh
        return frozen

    def kill(self):
        send(signal.SIGKILL, self.freeze())
        self.process.wait()


def send(number, processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def resume(frozen):
    send(signal.SIGCONT, reversed(frozen))


class Disk:
    """A worker's scratch disk: a small file system in memory."""

    def __init__(self, folder):
        self.folder, self._ballast = folder, folder / "ballast"

    def __enter__(self):
        self.folder.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={_DISK_MIB}m", "disk", self.folder], check=True)
        return self

    def __exit__(self, *_):
        subprocess.run(["umount", "--lazy", self.folder], check=False)

    def fill(self):
        """To the last block. Called again, it takes whatever has been freed since."""
        with self._ballast.open("ab", buffering=0) as ballast:
            try:
                while True:
                    ballast.write(bytes(1 << 20))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise

    def clear(self):
        self._ballast.unlink()

    def clear_package_cache(self):
        for package in list(self.folder.glob("hotel-worker-*/packages/*")):
            package.unlink(missing_ok=True)
