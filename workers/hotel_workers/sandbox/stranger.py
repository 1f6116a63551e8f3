"""Under a root worker, the user that a bot really runs as, and its way to the worker's private files."""

import contextlib
import os
import secrets
import shutil
import stat
import tempfile
from pathlib import Path
from typing import Final

from hotel_workers.launching import LaunchError
from hotel_workers.sandbox.view import anyone_can_read

# Far above the ids that distributions hand out, and below 2**31, which some programs take for negative.
_UNUSED_IDS: Final = range(0x7000_0000, 0x7F00_0000)
_NOBODY: Final = 65534


def pick_id() -> int:
    """A user and group id for one sandbox alone, so that it shares none of the kernel's per-user quotas."""
    for number in (secrets.choice(_UNUSED_IDS), _NOBODY):
        if _is_mapped(number, "uid_map") and _is_mapped(number, "gid_map"):
            return number
    raise LaunchError(
        "This process is root in a user namespace that has no other user for bots to run as. "
        "Run the worker as an ordinary user."
    )


def _is_mapped(number: int, table: str) -> bool:
    rows = (map(int, line.split()) for line in Path("/proc/self", table).read_text().splitlines())
    return any(first <= number < first + count for first, _, count in rows)


def readable_folder(folder: Path, held: contextlib.ExitStack) -> Path:
    """The folder, if any user can read all that is in it, or else a copy that lasts as long as `held`."""
    folder = folder.resolve(strict=True)
    if all(anyone_can_read(path) for path in (folder, *folder.rglob("*"))):
        return folder
    # Beside the original, so that whatever clears that away after a hard kill clears this too.
    private = held.enter_context(tempfile.TemporaryDirectory(prefix="hotel-", dir=folder.parent))
    copy = shutil.copytree(folder, Path(private, "bot"), symlinks=True, ignore=_special_files)
    for path in (copy, *copy.rglob("*")):
        if not path.is_symlink():
            path.chmod(0o755 if path.stat().st_mode & stat.S_IXUSR else 0o644)
    return copy


def _special_files(folder: str, names: list[str]) -> list[str]:
    ordinary = (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK)
    return [name for name in names if stat.S_IFMT(os.lstat(Path(folder, name)).st_mode) not in ordinary]
