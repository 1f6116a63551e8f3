from typing import Any

from auditlog.models import LogEntry
from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from hotel_platform.audit.exports import export_trail
from hotel_platform.audit.permissions import get_own_event
from hotel_platform.audit.selectors import build_records, get_trail
from hotel_platform.audit.serializers import AuditRecordSerializer
from hotel_platform.core.downloads import DownloadView


class AuditList(generics.ListAPIView[LogEntry]):
    """The audit trail, newest first. An event's is for its organisers, and the arena's for its operator."""

    permission_classes = [IsAuthenticated]
    queryset = LogEntry.objects.none()
    serializer_class = AuditRecordSerializer

    def list(self, request: Request, *args: Any, **route: Any) -> Response:
        entries = self.paginate_queryset(get_trail(get_own_event(request, **route))) or []
        return self.get_paginated_response(self.get_serializer(build_records(entries), many=True).data)


class AuditDownload(DownloadView):
    permission_classes = [IsAuthenticated]

    @extend_schema(responses={(200, "text/csv"): str})
    def get(self, request: Request, **route: Any) -> StreamingHttpResponse:
        """The whole audit trail as CSV, oldest first."""
        return export_trail(get_own_event(request, **route))
