"""Writing the audit trail, which django-auditlog stores."""

from datetime import UTC, datetime
from typing import Any

from auditlog.models import LogEntry
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.contenttypes.models import ContentType
from django.db.models import Model

from hotel_platform.core.text import sanitize_text

_MAX_SUMMARY_LENGTH = 20_000


def record(
    by: Any, action: str, summary: str, *, event: Model | None = None, user: AbstractBaseUser | None = None
) -> None:
    """Record an act of an organiser or operator. Call this in the transaction that makes the change.

    `by` is the user who acted, or None for the scheduler or a command on the server. `action` is a key
    such as "season.freeze", and `summary` is a sentence. `event` is the ladder, tournament or class whose
    organisers may read the record. Without one, only operators can.

    Pass the person whom the act concerns as `user`, and name nobody in `summary`, so that deleting an
    account removes the name.
    """
    LogEntry.objects.create(
        actor=by,
        action=LogEntry.Action.UPDATE,
        content_type=ContentType.objects.get_for_model(event or LogEntry),
        object_id=event.pk if event else None,
        object_pk=get_event_key(event) if event else "",
        object_repr=str(event or ""),
        changes_text=sanitize_text(summary, _MAX_SUMMARY_LENGTH),
        additional_data={"action": action, "user": user.pk if user else None},
    )


def get_event_key(event: Any) -> str:
    """The id alone is not enough: after a restore, a new event can get the id of a deleted one."""
    return f"{event.pk}@{event.created_at.astimezone(UTC).isoformat()}"


def format_time(moment: datetime | None) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC" if moment else "none"
