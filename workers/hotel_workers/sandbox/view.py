"""The files that a sandbox shows, as arguments for bubblewrap."""

import stat
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Final

from hotel_workers.launching import LaunchError, Mount

BOT_FOLDER: Final = "/bot"
SCRATCH: Final = "/tmp"
REFEREE_SOCKET: Final = "/run/referee.sock"

_CODE: Final = ("bin", "sbin", "lib", "lib32", "lib64", "libx32")
_SYSTEM: Final = (
    *(f"{top}/{name}" for top in ("/usr", "/usr/local") for name in (*_CODE, "libexec", "include", "share")),
    *(f"/{name}" for name in _CODE),
    "/etc/alternatives",
    "/etc/ld.so.cache",
)
_TELLING: Final = ("/proc/cmdline", "/proc/keys", "/proc/sys/kernel/random/boot_id")


class View:
    """Built up mount by mount, each over those before it."""

    def __init__(self, hidden: Sequence[Path], *, staging: bool) -> None:
        self.staged: list[tuple[Path, str]] = []
        """With `staging`, the host's paths and where root must put them, within reach of the bot's user."""
        self._hidden = hidden
        self._staging = staging
        self._arguments: list[str] = []
        self._empty_folders: list[str] = []

    def add_system(self, scratch_bytes: int, *, counted: bool) -> None:
        for name in _SYSTEM:
            path = Path(name)
            if path.is_symlink() and str(path.resolve()) in _SYSTEM:
                self._arguments += ["--symlink", str(path.resolve()), name]
            elif path.exists():
                self._bind(path.resolve(), name, reached_at=name)
        self._arguments += ["--proc", "/proc"]
        for name in _TELLING:
            if Path(name).exists():
                self._arguments += ["--ro-bind", "/dev/null", name]
        self._add_devices(counted=counted)
        self._arguments += ["--size", str(scratch_bytes), "--tmpfs", SCRATCH]

    def _add_devices(self, *, counted: bool) -> None:
        for name in ("null", "full", "random", "urandom"):
            self._arguments += ["--dev-bind", f"/dev/{name}", f"/dev/{name}"]
        # /dev/full reads as zeros too, but cannot be mapped as shared memory that polling would miss.
        self._arguments += ["--dev-bind", "/dev/zero" if counted else "/dev/full", "/dev/zero"]
        self._arguments += ["--symlink", SCRATCH, "/dev/shm", "--symlink", "/proc/self/fd", "/dev/fd"]
        for number, name in enumerate(("stdin", "stdout", "stderr")):
            self._arguments += ["--symlink", f"/proc/self/fd/{number}", f"/dev/{name}"]

    def add(self, mount: Mount) -> None:
        self._empty_folders = [
            folder for folder in self._empty_folders if not PurePosixPath(folder).is_relative_to(mount.target)
        ]
        if mount.source is None:
            self._add_empty_folder(mount.target)
            return
        source = mount.source.resolve(strict=True)
        reached_at = str(source)
        if self._staging:
            if not source.is_socket() and not anyone_can_read(source):
                raise LaunchError(
                    f"Bots run as a user of their own, who cannot read {source}. "
                    f"Run the worker as the user who owns it, not as root, or: chmod -R o+rX {source}"
                )
            reached_at = f"/tmp/{len(self.staged)}"
            self.staged.append((source, reached_at))
        self._bind(source, mount.target, reached_at=reached_at)

    def _bind(self, source: Path, target: str, *, reached_at: str) -> None:
        self._arguments += ["--ro-bind", reached_at, target]
        for secret in self._hidden:
            if not secret.is_relative_to(source) or not secret.exists():
                continue
            way = [folder for folder in secret.parents if folder.is_relative_to(source)]
            # What the bot's user cannot reach needs no cover, and bubblewrap could not put one there.
            barred = self._staging and any(not folder.stat().st_mode & stat.S_IXOTH for folder in way)
            if barred or any(folder in self._hidden for folder in way):
                continue
            inside = str(PurePosixPath(target, secret.relative_to(source)))
            if secret.is_dir():
                self._add_empty_folder(inside)
            else:
                self._arguments += ["--ro-bind", "/dev/null", inside]

    def _add_empty_folder(self, target: str) -> None:
        self._arguments += ["--tmpfs", target]
        self._empty_folders.append(target)

    def arguments(self) -> list[str]:
        # Sealed last, since later mounts may need places made in them.
        sealed = [
            word for folder in (*self._empty_folders, "/proc", "/") for word in ("--remount-ro", folder)
        ]
        return [*self._arguments, *sealed, "--chdir", BOT_FOLDER]


def anyone_can_read(path: Path) -> bool:
    """Whether others may read it, and enter or run it if its owner may."""
    mode = path.lstat().st_mode
    return bool(mode & stat.S_IROTH) and bool(mode & stat.S_IXOTH or not mode & stat.S_IXUSR)
