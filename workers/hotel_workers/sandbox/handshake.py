"""Starts a sandbox's chain of programs, and waits until the sandbox is ready or has failed."""

import contextlib
import io
import json
import os
import select
import signal
import subprocess
import time
from typing import Final

from hotel_workers.sandbox.bubblewrap import READY
from hotel_workers.sandbox.libc import open_memory_file

_TIMEOUT_SECONDS: Final = 60.0


class SetupError(Exception):
    """The sandbox could not be created. The message is what its programs printed."""


def open_pipe(stack: contextlib.ExitStack) -> tuple[io.FileIO, io.FileIO]:
    """Return the read end and the write end. They are closed with `stack`, if not before."""
    read_fd, write_fd = os.pipe()
    return stack.enter_context(io.FileIO(read_fd, "r")), stack.enter_context(io.FileIO(write_fd, "w"))


class Handshake:
    """Bubblewrap blocks on the gate pipe until `release`, so no bot runs before it has a watchdog.

    The gate also opens if this process dies. But then nobody reads READY, and the sandbox exits there.
    """

    def __init__(self, seccomp_filter: bytes, stack: contextlib.ExitStack) -> None:
        self._stack = stack
        self._deadline = time.monotonic() + _TIMEOUT_SECONDS
        self.log, self.child_log = open_pipe(stack)
        self._info, child_info = open_pipe(stack)
        child_gate, self._gate = open_pipe(stack)
        filter_file = stack.enter_context(open_memory_file())
        filter_file.write(seccomp_filter)
        filter_file.seek(0)
        self._passed = {"--seccomp": filter_file, "--info-fd": child_info, "--block-fd": child_gate}
        self.fd_args = [arg for option, file in self._passed.items() for arg in (option, str(file.fileno()))]

    def spawn(self, argv: list[str], stdin: io.FileIO | None, stdout: io.FileIO) -> "subprocess.Popen[bytes]":
        # Bubblewrap gets a read end of its own info pipe, so that writing to it cannot fail if this
        # process has died. If bubblewrap died there, its child would wait for ever.
        passed = [*self._passed.values(), *([self._info] if stdin else [])]
        chain = subprocess.Popen(
            argv,
            cwd="/",
            env={},
            stdin=stdin or self._info,
            stdout=stdout,
            stderr=self.child_log,
            pass_fds=[file.fileno() for file in passed],
            start_new_session=True,
            umask=0o022,
        )
        self._stack.callback(_kill_chain, chain)
        for file in (*self._passed.values(), self.child_log, stdin, stdout):
            if file:
                file.close()
        return chain

    def read_init_pid(self) -> int:
        """Return the host's id for process 1 of the sandbox."""
        info = self._read_until(self._info, b"}", chunk_bytes=1024)
        if b"}" not in info:
            raise self.read_error()
        return int(json.loads(info)["child-pid"])

    def release(self) -> None:
        self._gate.close()
        self._info.close()
        output = self._read_until(self.log, READY)
        if not output.endswith(READY):
            raise _make_error(output)
        os.set_blocking(self.log.fileno(), False)

    def read_error(self) -> SetupError:
        return _make_error(self._read_until(self.log, READY))

    def _read_until(self, pipe: io.FileIO, terminator: bytes, chunk_bytes: int = 1) -> bytes:
        """The log must be read one byte at a time, because what follows READY is the bot's own output."""
        poller = select.poll()
        poller.register(pipe, select.POLLIN)
        data = b""
        while terminator not in data:
            if not poller.poll(max(0.0, self._deadline - time.monotonic()) * 1000):
                raise SetupError(f"it was not ready within {_TIMEOUT_SECONDS:.0f} seconds")
            if not (chunk := pipe.read(chunk_bytes)):
                break
            data += chunk
        return data


def _make_error(output: bytes) -> SetupError:
    return SetupError(output.decode(errors="replace").strip() or "bubblewrap exited without a message")


def _kill_chain(chain: "subprocess.Popen[bytes]") -> None:
    if chain.returncode is None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(chain.pid, signal.SIGKILL)
        chain.wait()
