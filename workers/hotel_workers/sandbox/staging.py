"""Under a root worker, makes files in private folders reachable by the bot's user.

Root binds them to public paths, in a mount namespace that only the sandbox's chain of programs has.
Bubblewrap cannot do this for us: Ubuntu's AppArmor profile denies all capabilities to the programs that it
starts, so none of them could drop root afterwards.
"""

import contextlib
import ctypes
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Final, TypeVar

from hotel_workers.launching import LaunchError
from hotel_workers.sandbox import libc
from hotel_workers.sandbox.advice import explain_failure

T = TypeVar("T")

_CLONE_NEWNS: Final = 0x2_0000
_MS_BIND: Final = 0x1000
_MS_REC: Final = 0x4000
_MS_SLAVE: Final = 0x8_0000
_NSSWITCH: Final = Path("/etc/nsswitch.conf")


class Staging:
    def __init__(self) -> None:
        # Staging covers this folder, so it should be one that rarely holds a source.
        self.folder = Path("/dev/shm" if Path("/dev/shm").is_dir() else "/tmp").resolve()
        self._sources: dict[Path, Path] = {}

    def add(self, source: Path) -> Path:
        """Return the public path that `source` will have."""
        staged = self.folder / str(len(self._sources))
        self._sources[staged] = source
        return staged

    def run(self, spawn: Callable[[], T]) -> T:
        """Call `spawn` in a new thread. Only that thread, and what it starts, can see the mounts."""
        with ThreadPoolExecutor(1, "staging") as thread:
            try:
                thread.submit(self._enter).result()
            except OSError as error:
                raise LaunchError(explain_failure(f"root could not stage files: {error}")) from None
            return thread.submit(spawn).result()

    def _enter(self) -> None:
        libc.call("unshare", _CLONE_NEWNS)
        # Otherwise the mounts would spread to the host.
        _mount("none", Path("/"), _MS_REC | _MS_SLAVE)
        # setpriv first looks each id up as a name. Without this file, it does not ask systemd or LDAP.
        if _NSSWITCH.is_file():
            _mount(os.devnull, _NSSWITCH, _MS_BIND)
        with contextlib.ExitStack() as stack:
            # The sources are opened first, because one may be in the folder that is about to be covered.
            fds = {}
            for staged, source in self._sources.items():
                fds[staged] = os.open(source, os.O_PATH)
                stack.callback(os.close, fds[staged])
            _mount("tmpfs", self.folder, 0, b"mode=755")
            for staged, fd in fds.items():
                opened = Path(f"/proc/self/fd/{fd}")
                if opened.is_dir():
                    staged.mkdir()
                else:
                    staged.touch()
                _mount(str(opened), staged, _MS_BIND | _MS_REC)


def _mount(source: str, target: Path, flags: int, options: bytes | None = None) -> None:
    """A bind mount, or a change to a mount, ignores the type."""
    libc.call("mount", os.fsencode(source), os.fsencode(target), b"tmpfs", ctypes.c_ulong(flags), options)
