"""A worker's private folder: its cache of packages, and the scratch space of its attempts."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from hotel_contracts.limits import MIB
from hotel_workers.launching import LaunchError

_PREFIX: Final = "hotel-worker-"
_CACHE_BYTES: Final = 2048 * MIB
_MIN_FREE_MIB: Final = 16


@dataclass(frozen=True)
class Workspace:
    root: Path

    @property
    def _packages(self) -> Path:
        return self.root / "packages"

    @property
    def stopping(self) -> bool:
        """This flag is a file, so that the pool's processes see it when the main process sets it."""
        return (self.root / "stopping").exists()

    def stop(self) -> None:
        (self.root / "stopping").touch()

    def find_problem(self) -> str:
        """Say why no job can run here at the moment. Empty if one can."""
        try:
            with self.scratch() as folder:
                free = shutil.disk_usage(folder).free
        except OSError as error:
            return str(error.strerror)
        return "" if free >= _MIN_FREE_MIB * MIB else f"its disk has less than {_MIN_FREE_MIB} MiB free"

    def clear_cache(self) -> None:
        for path in self._packages.glob("*"):
            with suppress(OSError):
                path.unlink()

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="", dir=self.root, ignore_cleanup_errors=True) as folder:
            yield Path(folder)

    def fetch(self, digest: str, destination: Path, download: Callable[[Path], None]) -> None:
        """Put the package at `destination` as a hard link, which survives eviction from the cache."""
        cached = self._packages / digest
        try:
            destination.hardlink_to(cached)
            destination.touch()
        except FileNotFoundError:
            download(destination)
            with suppress(FileExistsError):
                cached.hardlink_to(destination)
            self._evict()

    def _evict(self) -> None:
        """Delete the least recently used packages. Another slot may be doing the same."""
        with suppress(FileNotFoundError):
            packages = [(path.stat(), path) for path in self._packages.iterdir()]
            size = 0
            for status, path in sorted(packages, key=lambda package: -package[0].st_mtime):
                size += status.st_size
                if size > _CACHE_BYTES:
                    path.unlink()


@contextmanager
def open_workspace(parent: Path) -> Iterator[Workspace]:
    """Create a workspace, locked while any process of this worker lives. Delete those of dead workers."""
    try:
        parent.mkdir(parents=True, exist_ok=True)
        for other in parent.glob(f"{_PREFIX}*"):
            _remove_if_abandoned(other)
        root = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent.absolute()))
    except OSError as error:
        raise LaunchError(f"Cannot work in {parent}: {error.strerror}. Set HOTEL_SCRATCH.") from None
    lock, owner = os.open(root, os.O_RDONLY), os.getpid()
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        (root / "packages").mkdir()
        yield Workspace(root)
    finally:
        if os.getpid() == owner:
            shutil.rmtree(root, ignore_errors=True)
        os.close(lock)


def _remove_if_abandoned(root: Path) -> None:
    with suppress(OSError):
        lock = os.open(root, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        try:
            # A workspace without `packages` has just been created, and its worker has not locked it yet.
            if os.fstat(lock).st_uid == os.geteuid() and (root / "packages").is_dir():
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(root, ignore_errors=True)
        finally:
            os.close(lock)
