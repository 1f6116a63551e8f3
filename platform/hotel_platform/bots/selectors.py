from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime

import msgspec

from hotel_contracts.libraries.comparison import compare_requirements
from hotel_contracts.libraries.requirements import Requirements
from hotel_platform import hooks
from hotel_platform.accounts.models import User
from hotel_platform.bots.models import Upload, Version, VersionStatus
from hotel_platform.jobs.models import Category
from hotel_platform.jobs.selectors import describe_missing_worker, list_live_runtimes, list_offers


def get_upload_times(version: Version) -> list[datetime]:
    """Every time that this content was uploaded, oldest first."""
    return list(version.uploads.order_by("uploaded_at").values_list("uploaded_at", flat=True))


def format_receipt(upload: Upload) -> str:
    """Shows fractions of a second, because an upload can miss a deadline by less than a second."""
    time = f"{upload.uploaded_at.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f} UTC"
    return f"Received {upload.version} at {time}, with the digest {upload.version.package_id}."


def get_author_message(version: Version, viewer: User) -> str:
    """Explain why the version failed, is waiting or does not play. Empty if there is no problem."""
    lines = [_describe_status(version)]
    if version.status != VersionStatus.FAILED:
        lines += hooks.version_notices.call(version, viewer)
    return "\n".join(filter(None, lines))


def get_requirement_warnings(version: Version) -> list[str]:
    """Compare the version's requirements with what the arena has now."""
    requirements = msgspec.convert(version.requirements, Requirements)
    return compare_requirements(requirements, list_offers() if requirements.wanted else [], "This arena")


def group_by_missing_worker(versions: Iterable[Version]) -> dict[str, list[Version]]:
    """Return the versions that no live worker can build or play, by the reason."""
    workers, groups = list_live_runtimes(), defaultdict(list)
    for version in versions:
        if reason := describe_missing_worker(version.runtimes, workers):
            groups[reason].append(version)
    return dict(groups)


def _describe_missing_worker(version: Version) -> str:
    reason = describe_missing_worker(version.runtimes, list_live_runtimes())
    return reason and f"{reason} The bot waits, and loses no games, until the arena's operator provides one."


def _describe_status(version: Version) -> str:
    match version.status:
        case VersionStatus.FAILED:
            return version.failure or "The build was cancelled."
        case VersionStatus.QUEUED:
            return _describe_missing_worker(version) or _describe_wait(version)
        case VersionStatus.READY if version.benched_at:
            return f"Benched. {version.bench_reason}"
        case VersionStatus.READY if version.is_current and version.language:
            return _describe_missing_worker(version)
    return ""


def _describe_wait(version: Version) -> str:
    if version.job and version.job.category == Category.SUPERSEDED_BUILD:
        return "Waiting in the slower queue for superseded uploads, because this bot has a newer one."
    return "Waiting for a worker to build it."
