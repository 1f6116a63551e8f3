"""The routes for a season's schedule, extensions, sealed entries, revisions and archive."""

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from hotel_platform.accounts.permissions import require_user
from hotel_platform.core.downloads import DownloadView, throttle_archive
from hotel_platform.core.validation import validate_api_data
from hotel_platform.ladders import serializers
from hotel_platform.ladders.api.ladders import SEASON_PARAMETER
from hotel_platform.ladders.archive import archive_response, count_archived_games
from hotel_platform.ladders.models import Extension, Revision, Season
from hotel_platform.ladders.permissions import require_organiser
from hotel_platform.ladders.selectors.ladders import get_ladder, get_season
from hotel_platform.ladders.selectors.record import get_visible_receipts
from hotel_platform.ladders.services.extensions import grant_extension, revoke_extension
from hotel_platform.ladders.services.seasons import set_schedule


class SeasonDetail(APIView):
    @extend_schema(responses=serializers.SeasonSerializer)
    def get(self, request: Request, slug: str, number: int) -> Response:
        season = get_object_or_404(Season, ladder=get_ladder(request, slug), number=number)
        return Response(serializers.SeasonSerializer(season).data)

    @extend_schema(request=serializers.ScheduleSerializer, responses=serializers.SeasonSerializer)
    def patch(self, request: Request, slug: str, number: int) -> Response:
        """Set the deadline and the start of the final run. The ladder's organisers only."""
        season = get_object_or_404(Season, ladder=get_ladder(request, slug), number=number)
        require_organiser(season.ladder, request.user)
        current = serializers.SeasonSerializer(season).data
        schedule = validate_api_data(serializers.ScheduleSerializer, request, changing=current)
        season = set_schedule(season, schedule, by=require_user(request))
        return Response(serializers.SeasonSerializer(season).data)


class EntryList(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(parameters=[SEASON_PARAMETER], responses=serializers.ReceiptListSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """Your entries, or for the ladder's organisers everyone's, as the deadline took them or would now."""
        receipts = get_visible_receipts(get_season(request, slug), require_user(request))
        return Response(serializers.ReceiptListSerializer({"next": None, "results": receipts}).data)


@extend_schema(parameters=[SEASON_PARAMETER])
class ExtensionList(generics.ListAPIView[Extension]):
    """Your extensions, or for the ladder's organisers everyone's."""

    queryset = Extension.objects.none()
    serializer_class = serializers.ExtensionSerializer
    permission_classes = [IsAuthenticated]

    def get_queryset(self) -> QuerySet[Extension]:
        season, user = get_season(self.request, self.kwargs["slug"]), require_user(self.request)
        extensions = season.extensions.select_related("user", "team")
        return extensions if season.ladder.is_run_by(user) else extensions.filter(people=user)

    @extend_schema(
        request=serializers.NewExtensionSerializer, responses={201: serializers.ExtensionSerializer}
    )
    def post(self, request: Request, slug: str) -> Response:
        """Give one user or team a later deadline. The ladder's organisers only."""
        data = validate_api_data(serializers.NewExtensionSerializer, request)
        extension = grant_extension(get_season(request, slug), **data, by=require_user(request))
        return Response(serializers.ExtensionSerializer(extension).data, status=201)


class ExtensionDetail(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """Revoke an extension that has not ended. The ladder's organisers only."""
        extension = get_object_or_404(Extension, pk=pk, season__ladder=get_ladder(request, slug))
        revoke_extension(extension, by=require_user(request))
        return Response(status=204)


@extend_schema(parameters=[SEASON_PARAMETER])
class RevisionList(generics.ListAPIView[Revision]):
    """The revisions of a closed season's standings, latest first."""

    queryset = Revision.objects.none()
    serializer_class = serializers.RevisionSerializer

    def get_queryset(self) -> QuerySet[Revision]:
        revisions = get_season(self.request, self.kwargs["slug"]).revisions
        return revisions.select_related("by").defer("rows")


class SeasonArchive(DownloadView):
    @extend_schema(parameters=[SEASON_PARAMETER], responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str) -> StreamingHttpResponse:
        """Download a closed season's archive, which `hotel verify` checks."""
        season = get_season(request, slug)
        is_organiser = season.ladder.is_run_by(request.user)
        throttle_archive(request, count_archived_games(season), is_organiser=is_organiser)
        return archive_response(season)
