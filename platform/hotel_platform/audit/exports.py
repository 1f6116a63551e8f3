from django.http import StreamingHttpResponse

from hotel_platform.audit.selectors import AuditRecord, iter_records
from hotel_platform.core.csv_export import csv_response
from hotel_platform.events.lookups import Event

_HEADER = ["id", "time", "actor", "action", "summary", "user", "event_kind", "event_name", "event_is_deleted"]


def export_trail(event: Event | None) -> StreamingHttpResponse:
    return csv_response(f"{event or 'arena'}-audit.csv", _HEADER, map(_format_row, iter_records(event)))


def _format_row(record: AuditRecord) -> list[object]:
    event = record.event
    event_cells = [event.kind, event.name, event.is_deleted] if event else [None] * 3
    return [record.id, record.time, record.actor, record.action, record.summary, record.user, *event_cells]
