from typing import Any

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

from hotel_platform.accounts.authentication import user_of
from hotel_platform.bots import services
from hotel_platform.bots.models import Bot, BotQuerySet, Version
from hotel_platform.bots.serializers import (
    BotSerializer,
    OwnVersionSerializer,
    UploadSerializer,
    VersionSerializer,
)
from hotel_platform.bots.uploads import submit_version
from hotel_platform.bots.views import package_response
from hotel_platform.core.api_errors import RefusalSerializer
from hotel_platform.core.ids import IdFilter
from hotel_platform.core.submitted import validated


class BotFilter(django_filters.FilterSet):  # type: ignore[misc]
    name = django_filters.CharFilter(lookup_expr="iexact")
    owner = django_filters.CharFilter(method="of_author", help_text="A user's or a team's name.")
    team = IdFilter()

    def of_author(self, bots: BotQuerySet, _: str, name: str) -> BotQuerySet:
        return bots.filter(Q(team=None, owner__username__iexact=name) | Q(team__name__iexact=name))


class Bots(generics.ListAPIView[Bot]):
    queryset = Bot.objects.select_related("owner", "team")
    serializer_class = BotSerializer
    filterset_class = BotFilter
    parser_classes = [MultiPartParser]

    @extend_schema(
        request=UploadSerializer,
        responses={200: OwnVersionSerializer, 201: OwnVersionSerializer, "4XX": RefusalSerializer},
    )
    def post(self, request: Request) -> Response:
        """Upload a version of your bot of this name. The answer is 200 for content that you sent before."""
        given = validated(UploadSerializer, request)
        submission = submit_version(given["name"], given["package"], team=given["team"], by=user_of(request))
        return Response(
            OwnVersionSerializer(submission.version).data, status=201 if submission.is_new else 200
        )


class BotDetail(generics.RetrieveAPIView[Bot]):
    queryset = Bots.queryset
    serializer_class = BotSerializer


class VersionFilter(django_filters.FilterSet):  # type: ignore[misc]
    bot = IdFilter()


class Versions(generics.ListAPIView[Version]):
    queryset = Version.objects.for_display()
    serializer_class = VersionSerializer
    filterset_class = VersionFilter


class VersionDetail(APIView):
    @extend_schema(
        responses=PolymorphicProxySerializer("AnyVersion", [OwnVersionSerializer, VersionSerializer], None)
    )
    def get(self, request: Request, pk: int) -> Response:
        """Its owner and organisers also get `message`, the commands and the logs."""
        version = generics.get_object_or_404(Version.objects.for_display(), pk=pk)
        serializer: Any = (
            OwnVersionSerializer if services.may_inspect(version, request.user) else VersionSerializer
        )
        return Response(serializer(version).data)


class VersionPackage(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int) -> FileResponse:
        """The source as it is stored, for its owner and organisers."""
        return package_response(
            generics.get_object_or_404(Version.objects.inspectable_by(request.user), pk=pk)
        )


class VersionRelease(APIView):
    @extend_schema(request=None, responses=OwnVersionSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Let a benched version play again. For organisers."""
        version = generics.get_object_or_404(Version, pk=pk)
        services.release(version, by=request.user)
        return Response(OwnVersionSerializer(version).data)
