"""Posting, correcting and deleting announcements."""

from typing import Final

from django.db import transaction
from django.utils import timezone

from hotel_platform.accounts.models import User
from hotel_platform.core import audit
from hotel_platform.core.errors import ConflictError, QuotaError, RefusedError
from hotel_platform.core.throttling import get_quota_wait
from hotel_platform.events.lookups import Event
from hotel_platform.hooks import Notice, NoticeKind
from hotel_platform.news.audiences import get_audience, is_public
from hotel_platform.news.models import Announcement
from hotel_platform.news.permissions import require_announcer
from hotel_platform.news.services.inbox import notify
from hotel_platform.news.text import to_one_line

MAX_PER_DAY: Final = 100


@transaction.atomic
def announce(event: Event, title: str, body: str = "", *, by: User) -> Announcement:
    require_announcer(event, by)
    if wait := get_quota_wait(event.announcements.all(), MAX_PER_DAY):
        raise QuotaError(
            f"{event} has had {MAX_PER_DAY} announcements in 24 hours, the limit. Try again in {wait}."
        )
    announcement = event.announcements.create(
        title=_clean_title(title),
        body=_clean_body(body),
        chat_due_at=timezone.now() if is_public(event) else None,
    )
    notice = Notice(NoticeKind.ANNOUNCEMENT, str(announcement), announcement.get_absolute_url())
    notify(get_audience(event) - {by.pk}, notice, announcement)
    _record(announcement, "create", "Posted", by)
    return announcement


@transaction.atomic
def correct_announcement(
    announcement: Announcement, title: str | None = None, body: str | None = None, *, by: User
) -> None:
    """Inboxes, and the mails that still wait, get the new text. Nobody is notified again."""
    require_announcer(announcement.event, by)
    title = announcement.title if title is None else _clean_title(title)
    body = announcement.body if body is None else _clean_body(body)
    if (title, body) == (announcement.title, announcement.body):
        return
    row = Announcement.objects.filter(pk=announcement.pk)
    if not row.update(title=title, body=body, edited_at=timezone.now()):
        raise ConflictError("This announcement has just been deleted.")
    announcement.refresh_from_db()
    announcement.notifications.update(text=str(announcement))
    _record(announcement, "edit", "Corrected", by)


@transaction.atomic
def delete_announcement(announcement: Announcement, *, by: User) -> None:
    """It leaves every inbox too."""
    require_announcer(announcement.event, by)
    _record(announcement, "delete", "Deleted", by)
    announcement.delete()


def _clean_title(title: str) -> str:
    if title := to_one_line(title):
        return title
    raise RefusedError("An announcement needs a title.")


def _clean_body(body: str) -> str:
    return body.replace("\r\n", "\n")


def _record(announcement: Announcement, action: str, verb: str, by: User) -> None:
    summary = f'{verb} announcement {announcement.pk}, "{announcement.title}".'
    audit.record(by, f"announcement.{action}", summary, event=announcement.event)
