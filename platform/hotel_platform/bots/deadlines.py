"""Choosing the version of a bot that is entered at a deadline. Ladders and tournaments share this rule."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Model
from django.utils import timezone

from hotel_platform.bots.models import Upload, Version, VersionStatus
from hotel_platform.core import audit


@dataclass(frozen=True)
class VersionChoice:
    version: Version | None = None
    """The newest version uploaded in time that is known to work, or the one that the author kept."""
    uploaded_at: datetime | None = None
    """Its last upload before the deadline."""
    building: tuple[Version, ...] = ()
    """Newer uploads in time, newest first, whose builds are unfinished. The choice may still change."""


def choose_versions(
    kept: Mapping[int, int | None], deadline: datetime, *, not_awaited: Collection[int] = ()
) -> dict[int, VersionChoice]:
    """`kept` maps the id of each author's bot to the id of the version that its author kept, if any.

    Only upload times count, so a slow build, a late scheduler or a later upload changes nothing. Unfinished
    builds of the versions in `not_awaited` count as failed.
    """
    in_time = Upload.objects.filter(version__bot__in=list(kept), uploaded_at__lte=deadline)
    uploads = defaultdict(list)
    for upload in in_time.select_related("version__job", "version__bot").order_by("-uploaded_at", "-pk"):
        if upload.version.is_ready or upload.version_id not in not_awaited:
            uploads[upload.version.bot_id].append(upload)
    return {
        bot: _choose([upload for upload in uploads[bot] if upload.version_id == version] or uploads[bot])
        for bot, version in kept.items()
    }


def _choose(newest_first: Iterable[Upload]) -> VersionChoice:
    building: list[Version] = []
    for upload in newest_first:
        if upload.version.is_ready:
            return VersionChoice(upload.version, upload.uploaded_at, tuple(building))
        if upload.version.status != VersionStatus.FAILED and upload.version not in building:
            building.append(upload.version)
    return VersionChoice(building=tuple(building))


def get_end_of_upload_wait(deadline: datetime) -> datetime | None:
    """Return until when play waits for this deadline's uploads to be stored, or None if that has passed."""
    end = deadline + timedelta(seconds=settings.HOTEL_UPLOAD_WAIT_SECONDS)
    return end if end > timezone.now() else None


def record_missed_upload(upload: Upload, event: Model) -> None:
    """Tell the event's organisers of an upload that came in time, but was stored after play had begun."""
    bot = upload.version.bot
    summary = (
        f"{upload.version} arrived in time, at {audit.format_time(upload.uploaded_at)}, but was stored only "
        "after play had begun, so it does not count."
    )
    audit.record(None, "upload.miss", summary, event=event, user=None if bot.team_id else bot.owner)
