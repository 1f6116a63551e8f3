"""The files that are visible in a sandbox, as arguments for bubblewrap.

Bubblewrap reads the whole mount table again for each bind mount, so mounts are most of a sandbox's cost.
"""

import functools
import stat
from collections.abc import Sequence
from pathlib import Path
from typing import Final

from hotel_workers.launching import LaunchError, Mount
from hotel_workers.sandbox.staging import Staging

BOT_FOLDER: Final = "/bot"
SCRATCH: Final = "/tmp"
REFEREE_SOCKET: Final = "/run/referee.sock"

_CODE: Final = ("bin", "sbin", "lib", "lib32", "lib64", "libx32")
_SYSTEM_PATHS: Final = (
    *(f"{top}/{name}" for top in ("/usr", "/usr/local") for name in (*_CODE, "libexec", "include", "share")),
    *(f"/{name}" for name in _CODE),
    "/etc/alternatives",
    "/etc/ld.so.cache",
)
_MASKED_PROC_FILES: Final = ("/proc/cmdline", "/proc/keys", "/proc/sys/kernel/random/boot_id")


class MountTable:
    """Each mount is placed over those that were added before it.

    Under a root worker the bot runs as another user, who cannot enter private folders. Root first "stages"
    a source in such a folder, by binding it to a public path in a mount namespace of the sandbox's own.
    """

    def __init__(self, hidden: Sequence[Path], *, as_root: bool) -> None:
        self._hidden = hidden
        self._as_root = as_root
        self._args: list[str] = []
        self._empty_folders: list[str] = []
        self.staging = Staging()

    def add_system(self, scratch_bytes: int, *, has_cgroup: bool) -> None:
        for target, source in _resolve_system_paths().items():
            if str(source) != target and str(source) in _SYSTEM_PATHS and Path(target).is_symlink():
                self._args += ["--symlink", str(source), target]
            elif source.exists():
                self._bind(source, target, bind_from=target)
        self._args += ["--proc", "/proc"]
        for name in _MASKED_PROC_FILES:
            if Path(name).exists():
                self._args += ["--ro-bind", "/dev/null", name]
        for name in ("null", "full", "random", "urandom"):
            self._args += ["--dev-bind", f"/dev/{name}", f"/dev/{name}"]
        # /dev/full also reads as zeros, but it cannot be mapped as shared memory, which polling would miss.
        self._args += ["--dev-bind", "/dev/zero" if has_cgroup else "/dev/full", "/dev/zero"]
        self._args += ["--symlink", SCRATCH, "/dev/shm", "--symlink", "/proc/self/fd", "/dev/fd"]
        for fd, name in enumerate(("stdin", "stdout", "stderr")):
            self._args += ["--symlink", f"/proc/self/fd/{fd}", f"/dev/{name}"]
        self._args += ["--size", str(scratch_bytes), "--tmpfs", SCRATCH]

    def add(self, mount: Mount) -> None:
        target = Path(mount.target)
        self._empty_folders = [folder for folder in self._empty_folders if not _is_in(folder, target)]
        if mount.source is None:
            self._add_empty_folder(mount.target)
            return
        source = mount.source.resolve(strict=True)
        self._bind(source, mount.target, bind_from=self._stage(source) if self._as_root else str(source))

    def to_args(self) -> list[str]:
        # These become read-only last, because later mounts may need mount points in them.
        remounts = [
            arg for folder in (*self._empty_folders, "/proc", "/") for arg in ("--remount-ro", folder)
        ]
        return [*self._args, *remounts, "--chdir", BOT_FOLDER]

    def _stage(self, source: Path) -> str:
        """Return a path at which the bot's user can reach `source`."""
        if not is_world_readable(source) and not source.is_socket():
            raise LaunchError(
                f"Bots run as a user of their own, who cannot read {source}. "
                f"Run the worker as the user who owns it, not as root, or: chmod -R o+rX {source}"
            )
        if not _is_in(source, self.staging.folder) and _is_world_reachable(source.parent):
            return str(source)
        return str(self.staging.add(source))

    def _bind(self, source: Path, target: str, *, bind_from: str) -> None:
        self._args += ["--ro-bind", bind_from, target]
        for secret in self._hidden:
            if not _is_in(secret, source) or not secret.exists():
                continue
            parents = [folder for folder in secret.parents if _is_in(folder, source)]
            # A path that the bot's user cannot reach needs no mask, and bubblewrap could not mount one there.
            unreachable = self._as_root and not all(map(_is_world_searchable, parents))
            if unreachable or any(folder in self._hidden for folder in parents):
                continue
            mask = str(Path(target, secret.relative_to(source)))
            if secret.is_dir():
                self._add_empty_folder(mask)
            else:
                self._args += ["--ro-bind", "/dev/null", mask]

    def _add_empty_folder(self, target: str) -> None:
        self._args += ["--tmpfs", target]
        self._empty_folders.append(target)


@functools.cache
def _resolve_system_paths() -> dict[str, Path]:
    return {name: Path(name).resolve() for name in _SYSTEM_PATHS}


def _is_in(path: Path | str, folder: Path) -> bool:
    """The same as `Path.is_relative_to`, which is too slow to call for every pair of mounts."""
    return f"{path}/".startswith(f"{folder}/".replace("//", "/"))


@functools.lru_cache
def _is_world_reachable(folder: Path) -> bool:
    return all(map(_is_world_searchable, (folder, *folder.parents)))


def _is_world_searchable(folder: Path) -> bool:
    return bool(folder.stat().st_mode & stat.S_IXOTH)


def is_world_readable(path: Path) -> bool:
    """Whether other users may read the path, and also enter or execute it if its owner may."""
    mode = path.lstat().st_mode
    return bool(mode & stat.S_IROTH) and bool(mode & stat.S_IXOTH or not mode & stat.S_IXUSR)
