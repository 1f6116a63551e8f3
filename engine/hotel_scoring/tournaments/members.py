"""Reads the JSON members of an untrusted zip file, within fixed size limits."""

import io
import zipfile
import zlib
from typing import IO, Final, TypeVar

import msgspec

from hotel_engine import HotelError
from hotel_engine.replay_format import MAX_REPLAY_BYTES
from hotel_engine.text import decode_text
from hotel_scoring.tournaments.archive import MANIFEST

MAX_MEMBER_BYTES: Final = MAX_REPLAY_BYTES
MAX_EXPANSION: Final = 100
"""Beyond one member's worth, an archive unpacks to at most this many times its size."""

_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError, OverflowError)

Value = TypeVar("Value")


class ArchiveError(HotelError):
    """A file cannot be read as a proof archive."""


class ZipReader:
    """Names are relative to the manifest, so an archive that was unpacked and packed again still reads."""

    def __init__(self, file: IO[bytes]) -> None:
        try:
            packed = file.seek(0, io.SEEK_END)
            self._zip = zipfile.ZipFile(file)
        except _ZIP_ERRORS:
            raise ArchiveError("Not a zip file, or a damaged one. Download the archive again.") from None
        listed = [member for member in self._zip.infolist() if not member.filename.endswith("/")]
        _reject_zip_bombs(listed, packed)
        roots = [m.filename.removesuffix(MANIFEST) for m in listed if m.filename.split("/")[-1] == MANIFEST]
        if len(roots) != 1:
            raise ArchiveError(f"A proof archive has one {MANIFEST}, and this file has {len(roots)}.")
        inside = [member for member in listed if member.filename.startswith(roots[0])]
        self._members = {member.filename.removeprefix(roots[0]): member for member in inside}
        if len(self._members) < len(inside):
            raise ArchiveError("Two members have the same name, so programs would disagree on its content.")
        self._read: set[str] = set()

    def read(self, name: str, kind: type[Value]) -> Value:
        """Raises `ArchiveError` that names the member."""
        if (member := self._members.get(name)) is None:
            raise ArchiveError(f"{name} is missing.")
        self._read.add(name)
        try:
            with self._zip.open(member) as stream:
                # The size limit stops a member that understates its size from being unpacked in full.
                data = stream.read(member.file_size + 1)
        except _ZIP_ERRORS:
            raise ArchiveError(f"{name} is damaged or encrypted.") from None
        try:
            return msgspec.json.decode(decode_text(data), type=kind)
        except (ValueError, msgspec.MsgspecError) as error:
            raise ArchiveError(f"{name} cannot be read: {str(error).rstrip('.')[:300]}.") from None
        except RecursionError:
            raise ArchiveError(f"{name} cannot be read: its values are nested too deeply.") from None

    def unread(self) -> list[str]:
        return [name for name in self._members if name not in self._read]


def _reject_zip_bombs(members: list[zipfile.ZipInfo], packed: int) -> None:
    for member in members:
        name = member.filename[:200]
        if member.file_size > MAX_MEMBER_BYTES:
            raise ArchiveError(f"{name!r} is over the limit of {MAX_MEMBER_BYTES >> 20} MiB.")
        # These are the only methods whose output zipfile limits.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ArchiveError(f"{name!r} must be stored or deflated. Pack it as a plain zip.")
    if sum(member.file_size for member in members) > MAX_MEMBER_BYTES + MAX_EXPANSION * packed:
        raise ArchiveError(
            f"The file unpacks to over {MAX_EXPANSION} times its size, as no real archive does."
        )
