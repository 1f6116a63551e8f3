"""Writes a zip of JSON members as a stream, and reads an untrusted one within fixed size limits."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from typing import IO, Any, Final, TypeVar

import msgspec

from hotel_engine import HotelError
from hotel_engine.replay_format import MAX_REPLAY_BYTES
from hotel_engine.text import decode_text

TOURNAMENT_MANIFEST: Final = "tournament.json"
SEASON_MANIFEST: Final = "season.json"

MAX_MEMBER_BYTES: Final = MAX_REPLAY_BYTES
MAX_EXPANSION: Final = 100
"""Beyond one member's worth, an archive unpacks to at most this many times its size."""

_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError, OverflowError)

Value = TypeVar("Value")


class ArchiveError(HotelError):
    """A file cannot be read as a proof archive."""


class _FormatHeader(msgspec.Struct):
    format: int


def zip_chunks(members: Iterable[tuple[str, object]]) -> Iterator[bytes]:
    """Stream a zip of these names and values. Only each member's entry in the directory stays in memory."""
    buffer = _StreamBuffer()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, value in members:
            # The default date is fixed, so the same values give the same bytes.
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, json.dumps(msgspec.to_builtins(value)) + "\n", zipfile.ZIP_DEFLATED)
            yield buffer.drain()
    yield buffer.drain()


class ZipReader:
    """Names are relative to the manifest, so an archive that was unpacked and packed again still reads."""

    manifest: str
    """The manifest's name, which says what kind of archive this is."""

    def __init__(self, file: IO[bytes]) -> None:
        try:
            packed = file.seek(0, io.SEEK_END)
            self._zip = zipfile.ZipFile(file)
        except _ZIP_ERRORS:
            raise ArchiveError("Not a zip file, or a damaged one. Download the archive again.") from None
        listed = [member for member in self._zip.infolist() if not member.filename.endswith("/")]
        _reject_zip_bombs(listed, packed)
        kinds = (TOURNAMENT_MANIFEST, SEASON_MANIFEST)
        manifests = [member.filename for member in listed if member.filename.split("/")[-1] in kinds]
        if len(manifests) != 1:
            raise ArchiveError(
                f"A proof archive has one {' or '.join(kinds)}, and this file has {len(manifests)}."
            )
        self.manifest = manifests[0].split("/")[-1]
        root = manifests[0].removesuffix(self.manifest)
        inside = [member for member in listed if member.filename.startswith(root)]
        self._members = {member.filename.removeprefix(root): member for member in inside}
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

    def read_manifest(self, name: str, kind: type[Value], known_format: int) -> Value:
        """Read a manifest of this format or an earlier one."""
        if not 1 <= (stated := self.read(name, _FormatHeader).format) <= known_format:
            raise ArchiveError(
                f"The archive has format {stated}, and this release reads {known_format}. Upgrade."
            )
        return self.read(name, kind)

    def unread(self, *prefixes: str) -> list[str]:
        """The JSON members with these prefixes that were never read, except an archiver's hidden files."""
        return [
            name
            for name in self._members
            if name not in self._read
            and name.startswith(prefixes)
            and name.endswith(".json")
            and "/." not in name
        ]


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


class _StreamBuffer(io.RawIOBase):
    """A file that cannot seek, and buffers what is written until it is drained."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: Any) -> int:
        self._written += data
        return len(data)

    def drain(self) -> bytes:
        taken, self._written = bytes(self._written), bytearray()
        return taken
