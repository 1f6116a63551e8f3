import django_filters
from django.db.models import Q
from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema
from rest_framework import generics
from rest_framework.parsers import MultiPartParser
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from hotel_platform.accounts.permissions import require_user
from hotel_platform.bots import permissions
from hotel_platform.bots.models import Bot, BotQuerySet, Version
from hotel_platform.bots.serializers import (
    BotSerializer,
    LibrariesSerializer,
    OwnVersionSerializer,
    ReceiptSerializer,
    UploadSerializer,
    VersionSerializer,
)
from hotel_platform.bots.services import versions
from hotel_platform.bots.services.uploads import submit_version
from hotel_platform.bots.views import package_response
from hotel_platform.core.arrival import get_arrival_time
from hotel_platform.core.ids import IdFilter
from hotel_platform.core.serializers import RefusalSerializer
from hotel_platform.core.validation import validate_api_data
from hotel_platform.jobs.selectors import list_libraries, list_offers, list_python_versions


class BotFilter(django_filters.FilterSet):  # type: ignore[misc]
    name = django_filters.CharFilter(lookup_expr="iexact")
    owner = django_filters.CharFilter(method="filter_author", help_text="A user's or a team's name.")
    team = IdFilter()

    def filter_author(self, bots: BotQuerySet, _: str, name: str) -> BotQuerySet:
        return bots.filter(Q(team=None, owner__username__iexact=name) | Q(team__name__iexact=name))


class BotList(generics.ListAPIView[Bot]):
    queryset = Bot.objects.select_related("owner", "team")
    serializer_class = BotSerializer
    filterset_class = BotFilter
    parser_classes = [MultiPartParser]

    @extend_schema(
        request=UploadSerializer,
        responses={200: ReceiptSerializer, 201: ReceiptSerializer, "4XX": RefusalSerializer},
    )
    def post(self, request: Request) -> Response:
        """Upload a version of your bot of this name. The status is 200 for content that you sent before."""
        data = validate_api_data(UploadSerializer, request)
        submission = submit_version(
            data["name"],
            data["package"],
            team=data["team"],
            is_entered=not data["off_ladders"],
            arrived_at=get_arrival_time(request),
            by=require_user(request),
        )
        receipt = ReceiptSerializer(
            submission.version, context={"submission": submission, "request": request}
        )
        status = 201 if submission.is_new else 200
        return Response(receipt.data, status=status)


class BotDetail(generics.RetrieveAPIView[Bot]):
    queryset = BotList.queryset
    serializer_class = BotSerializer


class VersionFilter(django_filters.FilterSet):  # type: ignore[misc]
    bot = IdFilter()


class VersionList(generics.ListAPIView[Version]):
    queryset = Version.objects.for_display()
    serializer_class = VersionSerializer
    filterset_class = VersionFilter


class VersionDetail(APIView):
    @extend_schema(
        responses=PolymorphicProxySerializer("AnyVersion", [OwnVersionSerializer, VersionSerializer], None)
    )
    def get(self, request: Request, pk: int) -> Response:
        """Its owner and organisers also get `message`, `warnings`, `queue`, `uploads`, commands and logs."""
        version = generics.get_object_or_404(Version.objects.for_display(), pk=pk)
        is_allowed = permissions.may_inspect(version, request.user)
        serializer = OwnVersionSerializer if is_allowed else VersionSerializer
        return Response(serializer(version, context={"request": request}).data)


class VersionPackage(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int) -> FileResponse:
        """The source as it is stored, for its owner and organisers."""
        version = generics.get_object_or_404(Version.objects.inspectable_by(request.user), pk=pk)
        return package_response(request, version)


class Libraries(APIView):
    @extend_schema(responses=LibrariesSerializer)
    def get(self, request: Request) -> Response:
        """What a Python bot can import here, besides the standard library and the SDK."""
        offers = list_offers()
        found = {"python": list_python_versions(offers), "libraries": list_libraries(offers)}
        return Response(LibrariesSerializer(found).data)


class VersionRelease(APIView):
    @extend_schema(request=None, responses=OwnVersionSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Let a benched version play again. For organisers."""
        version = generics.get_object_or_404(Version, pk=pk)
        versions.release(version, by=require_user(request))
        return Response(OwnVersionSerializer(version, context={"request": request}).data)
