"""An organiser's downloads: results and links as CSV, and every student's sources as a zip."""

import io
import re
import unicodedata
import zipfile
from collections.abc import Iterator, Sequence
from typing import IO, Any, cast

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from hotel_platform.bots.models import Version
from hotel_platform.classes.models import Classroom, Member
from hotel_platform.classes.selectors import Progress, get_progress
from hotel_platform.classes.services.membership import IssuedLink
from hotel_platform.core.csv_export import csv_response
from hotel_platform.ladders.models import Season

_CHUNK_BYTES = 256 * 1024
_UNSAFE = re.compile(r'[<>:"/\\|?*]')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?", re.IGNORECASE)
_PERSON = ["name", "student_id", "email", "username"]
_FIGURES = ["rank", "rating", "low", "high", "provisional", "games", "win_rate", "mean_place", "fault_rate"]


def export_results(classroom: Classroom, season: Season) -> StreamingHttpResponse:
    rows = map(_to_cells, get_progress(classroom, season))
    header = [*_PERSON, "status", "why", "uploads", "bot", "version", "uploaded_at", "class_rank", *_FIGURES]
    return csv_response(_filename(classroom, "results.csv"), header, rows)


def _to_cells(row: Progress) -> list[object]:
    version = row.version
    figures = [getattr(row.standing, name, None) for name in _FIGURES]
    return [
        *_identify(row.member),
        *(row.stage.value, " ".join(row.why.split())[:300], row.uploads),
        *((version.bot.name, version.number, version.submitted_at) if version else (None, None, None)),
        row.class_rank,
        *(round(figure, 3) if isinstance(figure, float) else figure for figure in figures),
    ]


def export_links(classroom: Classroom, links: Sequence[IssuedLink]) -> StreamingHttpResponse:
    rows = [[*_identify(link.member), link.url, link.expires_at] for link in links]
    return csv_response(_filename(classroom, "links.csv"), [*_PERSON, "link", "expires_at"], rows)


def export_sources(classroom: Classroom, season: Season) -> StreamingHttpResponse:
    disposition = content_disposition_header(True, _filename(classroom, "sources.zip"))
    chunks = filter(None, _stream_sources(get_progress(classroom, season)))
    return StreamingHttpResponse(chunks, "application/zip", headers={"Content-Disposition": disposition})


def _identify(member: Member) -> list[str]:
    return [member.name, member.student_id, member.email, member.user.username]


def _filename(classroom: Classroom, suffix: str) -> str:
    return f"{slugify(classroom.name)[:50] or 'class'}-{suffix}"


class _StreamBuffer(io.RawIOBase):
    """An unseekable file, so that `zipfile` writes sequentially and the archive can be streamed."""

    def __init__(self) -> None:
        self._buffer = io.BytesIO()

    def write(self, data: Any) -> int:
        return self._buffer.write(data)

    def drain(self) -> bytes:
        data, self._buffer = self._buffer.getvalue(), io.BytesIO()
        return data


class _PathAllocator:
    """Allocates paths that stay inside their folder on every operating system, and never collide."""

    def __init__(self) -> None:
        self._allocated: dict[tuple[str, object], str] = {}
        self._taken: set[str] = set()

    def add(self, parent: str, name: str, identity: object = None) -> str:
        key = (parent, identity or name)
        if key not in self._allocated:
            stem = path = parent + _sanitize_filename(name)
            copies = 1
            while path.casefold() in self._taken:
                copies += 1
                path = f"{stem}~{copies}"
            self._taken.add(path.casefold())
            self._allocated[key] = path
        return self._allocated[key]

    def add_nested(self, folder: str, relative: str) -> str:
        for part in relative.split("/"):
            folder = self.add(f"{folder}/", part)
        return folder


def _sanitize_filename(name: str) -> str:
    text = "".join(c if c.isprintable() else "_" for c in unicodedata.normalize("NFC", name))
    text = _UNSAFE.sub("_", text).encode()[:240].decode(errors="ignore").strip().rstrip(". ")
    return f"_{text}" if not text or _WINDOWS_DEVICE.fullmatch(text) else text


def _stream_sources(rows: Sequence[Progress]) -> Iterator[bytes]:
    buffer, paths, missing = _StreamBuffer(), _PathAllocator(), []
    with zipfile.ZipFile(cast(IO[bytes], buffer), "w") as archive:
        for row in rows:
            member = row.member
            label = f"{member.name[:60].lstrip('.-')} ({member.user})" if member.name else f"({member.user})"
            if not row.versions:
                missing.append(f"{label}: {row.stage.label}")
            for version in row.versions:
                suffix = "" if version.is_ready else f" ({version.status})"
                student = paths.add("", label, member.pk)
                folder = paths.add(f"{student}/", f"{version.bot} v{version.number}{suffix}", version.pk)
                try:
                    for _ in _copy_package(version, archive, folder, paths):
                        yield buffer.drain()
                except (OSError, zipfile.BadZipFile):
                    # The response has started, so its status can no longer report the error.
                    missing.append(f"{label}: {version} could not be read from storage. Tell the operator.")
        archive.writestr("MISSING.txt", "\n".join(missing or ["Nobody."]) + "\n")
    yield buffer.drain()


def _copy_package(
    version: Version, archive: zipfile.ZipFile, folder: str, paths: _PathAllocator
) -> Iterator[None]:
    """Yields after each chunk, so that the caller can send it."""
    if version.package is None:
        raise FileNotFoundError
    with version.package.file.open("rb") as file, zipfile.ZipFile(file) as package:
        for stored in package.infolist():
            if stored.is_dir():
                continue
            path = paths.add_nested(folder, stored.filename)
            entry = zipfile.ZipInfo(path, version.created_at.timetuple()[:6])
            entry.compress_type, entry.file_size = zipfile.ZIP_DEFLATED, stored.file_size
            entry.external_attr = (0o100644 | stored.external_attr >> 16 & 0o111) << 16
            with package.open(stored) as source, archive.open(entry, "w") as target:
                while chunk := source.read(_CHUNK_BYTES):
                    target.write(chunk)
                    yield
