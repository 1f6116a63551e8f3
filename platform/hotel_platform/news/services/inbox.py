"""Filling, reading and pruning users' inboxes."""

from collections.abc import Collection
from datetime import timedelta
from typing import Final

from django.db.models import Count, Q
from django.utils import timezone

from hotel_platform.accounts.models import User
from hotel_platform.hooks import Notice
from hotel_platform.news.models import Announcement, Notification

KEEP_FOR: Final = timedelta(days=90)
MAX_PER_USER: Final = 500


def notify(user_ids: Collection[int], notice: Notice, announcement: Announcement | None = None) -> None:
    users = User.objects.filter(pk__in=user_ids, is_active=True)
    if notice.key:
        users = users.exclude(
            pk__in=Notification.objects.filter(kind=notice.kind, key=notice.key).values("user")
        )
    now = timezone.now()
    rows = [
        Notification(
            user_id=user,
            kind=notice.kind,
            text=notice.text,
            path=notice.path,
            key=notice.key or None,
            announcement=announcement,
            mail_due_at=now if notice.kind in (mailed_kinds or []) else None,
        )
        for user, mailed_kinds in users.order_by("pk").values_list("pk", "mail_choice__kinds")
    ]
    # Another scheduler may be giving the same notice.
    Notification.objects.bulk_create(rows, batch_size=1000, ignore_conflicts=True)


def mark_read(user: User, ids: Collection[int] | None = None) -> None:
    """Mark these, or else all."""
    unread = user.notifications.filter(is_read=False)
    if ids is not None:
        unread = unread.filter(pk__in=ids)
    if found := list(unread.values_list("pk", flat=True)):
        Notification.objects.filter(pk__in=found).update(is_read=True)


def prune_notifications() -> None:
    Notification.objects.filter(
        Q(created_at__lt=timezone.now() - KEEP_FOR) | Q(user__is_active=False)
    ).delete()
    sizes = Notification.objects.values("user").annotate(size=Count("pk"))
    for user in list(sizes.filter(size__gt=MAX_PER_USER).values_list("user", flat=True)):
        inbox = Notification.objects.filter(user=user)
        inbox.exclude(pk__in=inbox.order_by("-pk")[:MAX_PER_USER]).delete()
