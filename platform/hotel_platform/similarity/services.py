"""Asking for a report, and making it in the scheduler."""

import logging
from collections.abc import Iterator
from typing import Final
from zipfile import BadZipFile

import msgspec
from django.db import transaction
from django.http import Http404
from django.utils import timezone

from hotel_contracts.limits import MIB
from hotel_platform.accounts.models import User
from hotel_platform.bots.models import StoredPackage
from hotel_platform.bots.services.versions import record_download
from hotel_platform.core.errors import ConflictError
from hotel_platform.events.lookups import Event
from hotel_platform.similarity.comparison.prints import Prints, fingerprint_packages
from hotel_platform.similarity.comparison.scores import Work, compare
from hotel_platform.similarity.comparison.sources import Sources, read_sources
from hotel_platform.similarity.models import Findings, Fingerprints, Report, StoredPair
from hotel_platform.similarity.selectors.reports import Pair, Reading, read_findings
from hotel_platform.similarity.selectors.scope import Scope, get_published, get_scope
from hotel_platform.similarity.selectors.sides import Side, build_sides, get_prints

log = logging.getLogger(__name__)

_BATCH_SIZE: Final = 200
_BATCH_CHARACTERS: Final = 2 * MIB
_MAX_UNREAD_FILES: Final = 5


def request_report(event: Event, *, by: User) -> Reading:
    """Return the organiser's latest report, and ask for a new one if it is out of date."""
    return _request_report(event, get_scope(event, by), by)


def open_pair(event: Event, first: int, second: int, *, by: User) -> tuple[Pair | None, list[Side]]:
    """Return two versions' sources, and record that as downloads. The report need no longer list the pair."""
    scope = get_scope(event, by)
    if first == second or not {first, second} <= scope.versions.keys():
        raise Http404
    listed = _request_report(event, scope, by).pairs
    pair = next((each for each in listed if {each.found.first, each.found.second} == {first, second}), None)
    times = {pair.found.first: pair.found.first_at, pair.found.second: pair.found.second_at} if pair else {}
    sides = []
    for submitted in (scope.versions[first], scope.versions[second]):
        if (prints := get_prints(submitted)) is None:
            raise ConflictError(f"{submitted.version} has not been read yet. Try again in a few seconds.")
        sides.append((submitted, times.get(submitted.version.pk, submitted.version.created_at), prints))
    shown = build_sides(*sorted(sides, key=lambda side: side[1]))
    with transaction.atomic():
        for side in shown:
            record_download(side.by.version, by=by)
    return pair, shown


def _request_report(event: Event, scope: Scope, by: User) -> Reading:
    report, _ = Report.objects.get_or_create(None, organiser=by, **{str(event._meta.model_name): event})
    reading = read_findings(report, scope)
    if not (reading.is_current or report.requested_at):
        Report.objects.filter(pk=report.pk).update(requested_at=timezone.now())
    return reading


def make_requested_reports() -> None:
    waiting = Report.objects.exclude(requested_at=None).order_by("requested_at")
    for pk in waiting.values_list("pk", flat=True):
        row = Report.objects.filter(pk=pk)
        # It goes to the back of the queue, so that one that keeps failing does not hold up the others.
        row.update(requested_at=timezone.now())
        if report := row.first():
            began, scope = timezone.now(), get_scope(report.event, report.organiser)
            findings = msgspec.to_builtins(_compare(scope))
            row.update(requested_at=None, compared_at=began, scope=scope.digest, findings=findings)


def _compare(scope: Scope) -> Findings:
    submitted = list(scope.versions.values())
    by_package: dict[str, list[int]] = {}
    for index, each in enumerate(submitted):
        by_package.setdefault(str(each.version.package_id), []).append(index)
    works, notes = {}, {}
    for digest, prints in _load_prints(list(by_package)):
        for index in by_package[digest]:
            each = submitted[index]
            works[index] = Work.from_prints(each.version.bot.queue_owner, each.circle, prints)
            notes[index] = prints.borrowings, prints.unread
    # A package that was erased meanwhile has no work.
    order = sorted(works)
    versions = [submitted[index].version for index in order]
    findings, borrowings, unread = Findings(), {}, {}
    for found in compare([works[index] for index in order]):
        ids = versions[found.first].pk, versions[found.second].pk
        first_at, second_at = (versions[each].created_at for each in found.origins)
        findings.pairs.append(
            StoredPair(*ids, found.score, found.shared, found.is_identical, first_at, second_at)
        )
    # Of an author's versions that borrow the same thing, or are not fully read, the latest is listed.
    for index, version in zip(order, versions, strict=True):
        author, (uses, paths) = works[index].author, notes[index]
        for use in reversed(uses):
            borrowings[author, use.what, use.how] = (version.pk, use.what, use.how, use.file)
        if paths:
            unread[author] = (version.pk, paths[:_MAX_UNREAD_FILES])
    findings.borrowings = [borrowings[key] for key in sorted(borrowings)]
    findings.unread = list(unread.values())
    return findings


def _load_prints(digests: list[str]) -> Iterator[tuple[str, Prints]]:
    published, missing = get_published(), set(digests)
    for start in range(0, len(digests), _BATCH_SIZE):
        stored = Fingerprints.objects.filter(
            pk__in=digests[start : start + _BATCH_SIZE], method=published.method
        )
        for digest, data in stored.values_list("pk", "data"):
            missing.remove(digest)
            yield digest, Prints.unpack(data)
    batch: dict[str, Sources] = {}
    size = 0
    for digest in filter(missing.__contains__, digests):
        if (package := StoredPackage.objects.filter(pk=digest).first()) is None:
            continue
        try:
            with package.file.open("rb") as file:
                batch[digest] = read_sources(file, published)
        except (FileNotFoundError, BadZipFile) as error:
            log.error("Cannot read the package %s to compare it: %s", digest, error)
            yield digest, Prints(digest, unread=["the whole package, which the storage has lost"])
            continue
        size += sum(len(file.text) for file in batch[digest].files)
        if size >= _BATCH_CHARACTERS:
            yield from _store_prints(batch)
            batch, size = {}, 0
    yield from _store_prints(batch)


def _store_prints(batch: dict[str, Sources]) -> Iterator[tuple[str, Prints]]:
    published = get_published()
    found = dict(zip(batch, fingerprint_packages(list(batch.values()), published), strict=True))
    rows = [
        Fingerprints(package_id=digest, method=published.method, data=prints.pack())
        for digest, prints in found.items()
    ]
    # If a package has just been erased, this fails and the scheduler tries again.
    Fingerprints.objects.bulk_create(
        rows, _BATCH_SIZE, update_conflicts=True, update_fields=["method", "data"], unique_fields=["package"]
    )
    yield from found.items()
