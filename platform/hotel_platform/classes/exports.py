"""An organiser's downloads: results and links as CSV, and every student's sources as a zip."""

import re
import unicodedata
import zipfile
from collections.abc import Iterator, Sequence
from typing import IO, cast

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Version, VersionStatus
from hotel_platform.classes.models import Classroom
from hotel_platform.classes.selectors.reports import Report
from hotel_platform.classes.selectors.rows import Person, Progress
from hotel_platform.classes.services.membership import IssuedLink
from hotel_platform.core import audit
from hotel_platform.core.csv_export import csv_response
from hotel_platform.core.stream_buffer import StreamBuffer

_CHUNK_BYTES = 256 * 1024
_UNSAFE = re.compile(r'[<>:"/\\|?*]')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\..*)?", re.IGNORECASE)
_PERSON = ["name", "student_id", "email", "username"]
_FIGURES = ["rank", "rating", "low", "high", "provisional", "games", "win_rate", "mean_place", "fault_rate"]
_RESULTS = [
    *(*_PERSON, "status", "why", "uploads", "bot", "version", "uploaded_at", "class_rank", *_FIGURES),
    *("digest", "teammates", "ladder", "season", "revision", "basis", "skill_score"),
]


def export_results(report: Report, *, by: User) -> StreamingHttpResponse:
    audit.record(by, "class.download_results", f"Downloaded the results of {report}.", event=report.classroom)
    origin = [report.season.ladder.slug, report.season.number, report.revision_number, report.basis.value]
    rows = [[*_to_cells(row), *origin, _get_figure(row, "skill_score")] for row in report.get_rows()]
    return csv_response(_name_report(report, "results.csv"), _RESULTS, rows)


def _to_cells(row: Progress) -> list[object]:
    version = row.version
    return [
        *_identify(row.person),
        *(row.stage.value, " ".join(row.why.split())[:300], row.uploads),
        *((version.bot.name, version.number) if version else (None, None)),
        *(row.uploaded_at, row.class_rank),
        *(_get_figure(row, name) for name in _FIGURES),
        *(version.package_id if version else None, " ".join(row.teammates)),
    ]


def _get_figure(row: Progress, name: str) -> object:
    figure = getattr(row.standing, name, None)
    return round(figure, 3) if isinstance(figure, float) else figure


def export_links(classroom: Classroom, links: Sequence[IssuedLink]) -> StreamingHttpResponse:
    rows = [[*_identify(Person.from_member(link.member)), link.url, link.expires_at] for link in links]
    return csv_response(_filename(classroom, "links.csv"), [*_PERSON, "link", "expires_at"], rows)


def export_sources(report: Report, *, by: User) -> StreamingHttpResponse:
    audit.record(by, "class.download_sources", f"Downloaded the sources of {report}.", event=report.classroom)
    disposition = content_disposition_header(True, _name_report(report, "sources.zip"))
    chunks = filter(None, _stream_sources(report, report.get_rows()))
    return StreamingHttpResponse(chunks, "application/zip", headers={"Content-Disposition": disposition})


def _identify(person: Person) -> list[str]:
    return [person.name, person.student_id, person.email, person.username]


def _filename(classroom: Classroom, suffix: str) -> str:
    return f"{slugify(classroom.name)[:50] or 'class'}-{suffix}"


def _name_report(report: Report, suffix: str) -> str:
    state = f"revision-{report.revision.number}" if report.revision else report.basis.value
    season = report.season
    return _filename(report.classroom, f"{season.ladder.slug}-season-{season.number}-{state}-{suffix}")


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


def _label(person: Person) -> str:
    if not person.username:
        return str(person)
    return f"{person.name[:60].lstrip('.-')} ({person.username})".lstrip()


def _stream_sources(report: Report, rows: Sequence[Progress]) -> Iterator[bytes]:
    buffer, paths, missing = StreamBuffer(), _PathAllocator(), []
    about = [str(report), report.basis.label, "", "The version in each row of the results, and its digest:"]
    with zipfile.ZipFile(cast(IO[bytes], buffer), "w") as archive:
        for row in rows:
            label = _label(row.person)
            if not row.sources:
                missing.append(f"{label}: {row.stage.label}")
            for version, status in row.sources.items():
                suffix = "" if status == VersionStatus.READY else f" ({status})"
                student = paths.add("", label, row.person.id)
                folder = paths.add(f"{student}/", f"{version.bot} v{version.number}{suffix}", version.pk)
                if version == row.version:
                    about.append(f"{folder}: {version.package_id}")
                try:
                    for _ in _copy_package(version, archive, folder, paths):
                        yield buffer.drain()
                except (OSError, zipfile.BadZipFile):
                    # The response has started, so its status can no longer report the error.
                    missing.append(f"{label}: {version} could not be read from storage. Tell the operator.")
        for name, lines in (("MISSING.txt", missing or ["Nobody."]), ("SEASON.txt", about)):
            # With a fixed date, each download of a sealed record has the same bytes.
            entry = zipfile.ZipInfo(name, report.season.opened_at.timetuple()[:6])
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, "\n".join(lines) + "\n")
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
