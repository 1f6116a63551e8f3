"""Reading the audit trail, which `core.audit.record` writes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Final

from auditlog.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db.models import QuerySet

from hotel_platform.accounts.models import User
from hotel_platform.core.audit import get_event_key
from hotel_platform.events.lookups import EVENT_MODELS, Event

_BATCH_SIZE: Final = 500


@dataclass(frozen=True)
class RecordedEvent:
    kind: str
    name: str
    """Its name at the time of the act."""
    is_deleted: bool


@dataclass(frozen=True)
class AuditRecord:
    id: int
    time: datetime
    actor: str | None
    """None for the scheduler or a command on the server."""
    action: str
    summary: str
    user: str | None
    event: RecordedEvent | None


def get_trail(event: Event | None) -> QuerySet[LogEntry]:
    """Return the entries of this event, or of the whole arena."""
    entries: QuerySet[LogEntry] = LogEntry.objects.all()
    if event is None:
        return entries
    return entries.filter(
        content_type=ContentType.objects.get_for_model(event), object_pk=get_event_key(event)
    )


def build_records(entries: Sequence[LogEntry]) -> list[AuditRecord]:
    """Entries store only the ids of people, so a deleted account's name cannot appear."""
    people = {pk for entry in entries for pk in (entry.actor_id, entry.additional_data["user"]) if pk}
    names = dict(User.objects.filter(pk__in=people).values_list("pk", "username"))
    events = _describe_events(entries)
    return [
        AuditRecord(
            id=entry.pk,
            time=entry.timestamp,
            actor=names.get(entry.actor_id),
            action=entry.additional_data["action"],
            summary=entry.changes_text,
            user=names.get(entry.additional_data["user"]),
            event=events.get(entry.pk),
        )
        for entry in entries
    ]


def iter_records(event: Event | None) -> Iterator[AuditRecord]:
    """Oldest first. Each batch is a query of its own, because a long read would block SQLite's writers."""
    trail, last = get_trail(event).order_by("pk"), 0
    while batch := list(trail.filter(pk__gt=last)[:_BATCH_SIZE]):
        yield from build_records(batch)
        last = batch[-1].pk


def _describe_events(entries: Sequence[LogEntry]) -> dict[int, RecordedEvent]:
    """Map the id of each entry that has an event to that event."""
    events = {}
    for kind, model in EVENT_MODELS.items():
        content_type = ContentType.objects.get_for_model(model)
        of_kind = [entry for entry in entries if entry.content_type_id == content_type.pk]
        existing = model.objects.filter(pk__in={entry.object_id for entry in of_kind}).only("created_at")
        keys = {get_event_key(event) for event in existing}
        for entry in of_kind:
            events[entry.pk] = RecordedEvent(kind, entry.object_repr, is_deleted=entry.object_pk not in keys)
    return events
