"""What an organiser downloads: one result row per student, and everyone's sources."""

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
from hotel_platform.classes.models import Classroom
from hotel_platform.classes.progress import Progress
from hotel_platform.classes.services import Slip
from hotel_platform.core.spreadsheets import csv_response

_CHUNK_BYTES = 256 * 1024
_UNSAFE = re.compile(r'[<>:"/\\|?*]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?", re.IGNORECASE)
_PERSON = ["name", "student_id", "email", "username"]
_FIGURES = ["rank", "rating", "low", "high", "provisional", "games", "win_rate", "mean_place", "fault_rate"]


def results_response(classroom: Classroom, rows: Sequence[Progress]) -> StreamingHttpResponse:
    header = [*_PERSON, "status", "why", "uploads", "bot", "version", "uploaded_at", "class_rank", *_FIGURES]
    return csv_response(_filename(classroom, "results.csv"), header, map(_result, rows))


def _result(row: Progress) -> list[object]:
    member, version = row.member, row.version
    figures = [getattr(row.standing, name, None) for name in _FIGURES]
    return [
        *(member.name, member.student_id, member.email, member.user.username),
        *(row.stage.value, " ".join(row.why.split())[:300], row.uploads),
        *((version.bot.name, version.number, version.submitted_at) if version else (None, None, None)),
        row.class_rank,
        *(round(figure, 3) if isinstance(figure, float) else figure for figure in figures),
    ]


def links_response(classroom: Classroom, slips: Sequence[Slip]) -> StreamingHttpResponse:
    rows = [
        (s.member.name, s.member.student_id, s.member.email, s.member.user.username, s.url, s.expires_at)
        for s in slips
    ]
    return csv_response(_filename(classroom, "links.csv"), [*_PERSON, "link", "expires_at"], rows)


def sources_response(classroom: Classroom, rows: Sequence[Progress]) -> StreamingHttpResponse:
    disposition = content_disposition_header(True, _filename(classroom, "sources.zip"))
    return StreamingHttpResponse(
        filter(None, _sources(rows)),
        content_type="application/zip",
        headers={"Content-Disposition": disposition},
    )


def _filename(classroom: Classroom, ending: str) -> str:
    return f"{slugify(classroom.name)[:50] or 'class'}-{ending}"


class _Pipe:
    """A file that cannot seek, so that the archive is written front to back and can be sent as it grows."""

    def __init__(self) -> None:
        self._buffer = io.BytesIO()

    def write(self, data: Any) -> int:
        return self._buffer.write(data)

    def flush(self) -> None:
        pass

    def drain(self) -> bytes:
        data, self._buffer = self._buffer.getvalue(), io.BytesIO()
        return data


class _Paths:
    """Paths that unpack inside their folder on any system, and never onto each other."""

    def __init__(self) -> None:
        self._given: dict[tuple[str, object], str] = {}
        self._taken: set[str] = set()

    def child(self, parent: str, name: str, identity: object = None) -> str:
        key = (parent, identity or name)
        if key not in self._given:
            stem = path = parent + _safe(name)
            copies = 1
            while path.casefold() in self._taken:
                copies += 1
                path = f"{stem}~{copies}"
            self._taken.add(path.casefold())
            self._given[key] = path
        return self._given[key]

    def beneath(self, folder: str, relative: str) -> str:
        for part in relative.split("/"):
            folder = self.child(f"{folder}/", part)
        return folder


def _safe(name: str) -> str:
    text = "".join(c if c.isprintable() else "_" for c in unicodedata.normalize("NFC", name))
    text = _UNSAFE.sub("_", text).encode()[:240].decode(errors="ignore").strip().rstrip(". ")
    return f"_{text}" if not text or _DEVICE.fullmatch(text) else text


def _sources(rows: Sequence[Progress]) -> Iterator[bytes]:
    pipe, paths, missing = _Pipe(), _Paths(), []
    with zipfile.ZipFile(cast(IO[bytes], pipe), "w") as archive:
        for row in rows:
            member = row.member
            label = f"{member.name[:60].lstrip('.-')} ({member.user})" if member.name else f"({member.user})"
            if not row.versions:
                missing.append(f"{label}: {row.stage.label}")
            for version in row.versions:
                mark = "" if version.is_ready else f" ({version.status})"
                student = paths.child("", label, member.pk)
                folder = paths.child(f"{student}/", f"{version.bot} v{version.number}{mark}", version.pk)
                try:
                    for _ in _copy(version, archive, folder, paths):
                        yield pipe.drain()
                except (OSError, zipfile.BadZipFile):
                    # The answer has begun, so its status cannot tell of this.
                    missing.append(f"{label}: {version} could not be read from storage. Tell the operator.")
        archive.writestr("MISSING.txt", "\n".join(missing or ["Nobody."]) + "\n")
    yield pipe.drain()


def _copy(version: Version, archive: zipfile.ZipFile, folder: str, paths: _Paths) -> Iterator[None]:
    """Pauses after each chunk."""
    if version.package is None:
        raise FileNotFoundError
    with version.package.file.open("rb") as file, zipfile.ZipFile(file) as package:
        for stored in package.infolist():
            if stored.is_dir():
                continue
            entry = zipfile.ZipInfo(
                paths.beneath(folder, stored.filename), version.created_at.timetuple()[:6]
            )
            entry.compress_type, entry.file_size = zipfile.ZIP_DEFLATED, stored.file_size
            entry.external_attr = (0o100644 | stored.external_attr >> 16 & 0o111) << 16
            with package.open(stored) as source, archive.open(entry, "w") as target:
                while chunk := source.read(_CHUNK_BYTES):
                    target.write(chunk)
                    yield
