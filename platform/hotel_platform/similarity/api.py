from typing import Any

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from hotel_platform.accounts.permissions import require_user
from hotel_platform.core.downloads import DownloadView
from hotel_platform.core.pagination import KeysetPagination
from hotel_platform.events.lookups import get_own_event
from hotel_platform.similarity import serializers
from hotel_platform.similarity.services import open_pair, request_report

_PAGING = [
    OpenApiParameter(each["name"], each["schema"])
    for each in KeysetPagination().get_schema_operation_parameters(None)
]


class _PairSchema(AutoSchema):
    def get_operation_id(self) -> str:
        """By default it would have the report's, since only parameters follow in its path."""
        return super().get_operation_id().replace("_similarity_", "_similarity_pair_")


class SimilarityReport(APIView):
    permission_classes = [IsAuthenticated]
    page_order = "rank"

    @extend_schema(parameters=_PAGING, responses=serializers.SimilarityReportSerializer)
    def get(self, request: Request, kind: str, **lookup: Any) -> Response:
        """Pairs of authors with alike code, highest score first. For organisers. Poll until `is_current`."""
        reading = request_report(get_own_event(request, kind, **lookup), by=require_user(request))
        paginator = KeysetPagination()
        pairs = serializers.SimilarPairSerializer(
            paginator.paginate_queryset(reading.pairs, request, self), many=True
        )
        response = paginator.get_paginated_response(pairs.data)
        response.data |= serializers.SimilarityStateSerializer(reading).data
        return response


class SimilarityPair(DownloadView):
    permission_classes = [IsAuthenticated]
    schema = _PairSchema()

    @extend_schema(responses=serializers.SideBySideSerializer)
    def get(self, request: Request, kind: str, first: int, second: int, **lookup: Any) -> Response:
        """Two versions' sources and the passages that match. It is recorded as a download of each."""
        pair, sides = open_pair(
            get_own_event(request, kind, **lookup), first, second, by=require_user(request)
        )
        found = {"score": pair.found.score if pair else None, "first": sides[0], "second": sides[1]}
        return Response(serializers.SideBySideSerializer(found).data)
