"""The files of an upload, which are checked by name and size before any of them is read."""

import stat
from collections.abc import Callable, Collection
from dataclasses import dataclass
from enum import Enum

from hotel_contracts.limits import MIB, Limits
from hotel_contracts.packages.errors import PackageError, escape
from hotel_contracts.packages.paths import check_paths

_LISTED_NAMES_PER_FILE = 20


class Kind(Enum):
    FILE = "a file"
    LINK = "a link"
    SPECIAL = "a device, pipe or socket"

    @staticmethod
    def from_mode(mode: int) -> "Kind":
        return Kind.LINK if stat.S_ISLNK(mode) else Kind.FILE if stat.S_ISREG(mode) else Kind.SPECIAL


@dataclass(frozen=True)
class Member:
    path: str
    kind: Kind
    size: int
    read: Callable[[], bytes]
    own_name: str = ""
    """For a file that was sent alone, its name. That can be any text, so it is not used as the path."""


def check_members(members: Collection[Member], limits: Limits) -> None:
    """Refuse anything but plain files with distinct names, within the limits."""
    if len(members) > limits.upload_files:
        raise _make_too_many_files_error(limits)
    for member in members:
        if member.kind is not Kind.FILE:
            raise make_not_a_file_error(member.path, member.kind)
    check_paths(member.path for member in members)
    if sum(member.size for member in members) > limits.upload_unpacked_mib * MIB:
        largest = max(members, key=lambda member: member.size)
        raise make_too_large_error(limits, largest.path)


def check_listing_size(count: int, limits: Limits) -> None:
    """Refuse an upload with too many names to list, even if most of them might be ignored later."""
    if count > max(limits.upload_files, 100) * _LISTED_NAMES_PER_FILE:
        raise _make_too_many_files_error(limits)


def check_packed_size(size: int, limits: Limits) -> None:
    if size > limits.upload_packed_mib * MIB:
        raise PackageError(
            f"The bot is too large: {size / MIB:.1f} MiB packed, and the limit is "
            f"{limits.upload_packed_mib} MiB. Leave out the files that it does not need."
        )


def make_not_a_file_error(path: str, kind: Kind) -> PackageError:
    return PackageError(
        f"{escape(path)} is {kind.value}, and a bot may hold only plain files. "
        "Remove it, or put a copy of the real file in its place."
    )


def _make_too_many_files_error(limits: Limits) -> PackageError:
    return PackageError(
        f"The bot has too many files: the limit is {limits.upload_files:,}. "
        "Leave out the files that it does not need."
    )


def make_too_large_error(limits: Limits, culprit: str) -> PackageError:
    return PackageError(
        f"The bot is too large: unpacked, it exceeds the limit of {limits.upload_unpacked_mib} MiB. "
        f"Leave out the files that it does not need, such as {escape(culprit)}."
    )
