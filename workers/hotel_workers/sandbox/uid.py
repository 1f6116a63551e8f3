"""Under a root worker, each bot runs as an unused user id, which must be able to read its package."""

import contextlib
import os
import secrets
import shutil
import stat
import tempfile
from pathlib import Path
from typing import Final

from hotel_workers.launching import LaunchError
from hotel_workers.sandbox.mounts import is_world_readable

# Far above the ids that distributions assign, and below 2**31, which some programs read as negative.
_UNUSED_IDS: Final = range(0x7000_0000, 0x7F00_0000)
_NOBODY: Final = 65534


def pick_uid() -> int:
    """Pick a user and group id for one sandbox, so that it shares none of the kernel's per-user quotas."""
    for uid in (secrets.choice(_UNUSED_IDS), _NOBODY):
        if _is_mapped(uid, "uid_map") and _is_mapped(uid, "gid_map"):
            return uid
    raise LaunchError(
        "This process is root in a user namespace that has no other user for bots to run as. "
        "Run the worker as an ordinary user."
    )


def _is_mapped(uid: int, table: str) -> bool:
    rows = (map(int, line.split()) for line in Path("/proc/self", table).read_text().splitlines())
    return any(first <= uid < first + count for first, _, count in rows)


def ensure_world_readable(folder: Path, stack: contextlib.ExitStack) -> Path:
    """Return the folder if every user can read all of it, or else a copy that is deleted with `stack`."""
    folder = folder.resolve(strict=True)
    if all(is_world_readable(path) for path in (folder, *folder.rglob("*"))):
        return folder
    # The copy goes beside the original, so that the clean-up after a hard kill deletes both.
    private = stack.enter_context(tempfile.TemporaryDirectory(prefix="hotel-", dir=folder.parent))
    copy = shutil.copytree(folder, Path(private, "bot"), symlinks=True, ignore=_list_special_files)
    for path in (copy, *copy.rglob("*")):
        if not path.is_symlink():
            path.chmod(0o755 if path.stat().st_mode & stat.S_IXUSR else 0o644)
    return copy


def _list_special_files(folder: str, names: list[str]) -> list[str]:
    ordinary = (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK)
    return [name for name in names if stat.S_IFMT(os.lstat(Path(folder, name)).st_mode) not in ordinary]
