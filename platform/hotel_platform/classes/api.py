"""Classes, for their organisers. To anyone else a class does not exist."""

from typing import Any

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import MultiPartParser
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from hotel_platform.accounts.authentication import user_of
from hotel_platform.classes import exports, serializers, services
from hotel_platform.classes.enrolment import enrol, plan_enrolment
from hotel_platform.classes.models import Classroom, Member
from hotel_platform.classes.progress import progress_of
from hotel_platform.classes.roster import read_roster
from hotel_platform.classes.views import chosen_season, own_class
from hotel_platform.core.api_errors import RefusalSerializer
from hotel_platform.core.errors import RefusedError

_LADDER = OpenApiParameter("ladder", str, description="The ladder whose ratings are given. By default, main.")


class _OwnClasses(generics.GenericAPIView[Classroom]):
    permission_classes = [IsAuthenticated]
    serializer_class = serializers.ClassSerializer

    def get_queryset(self) -> QuerySet[Classroom]:
        return Classroom.objects.run_by(self.request.user)


class Classes(_OwnClasses, generics.ListCreateAPIView[Classroom]):
    """The classes that you run."""

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = services.create_class(
            serializer.validated_data["name"], by=user_of(self.request)
        )


class ClassDetail(_OwnClasses, generics.RetrieveAPIView[Classroom]):
    """A class that you run."""


class Members(generics.GenericAPIView[Member]):
    permission_classes = [IsAuthenticated]
    queryset = Member.objects.none()
    serializer_class = serializers.ClassMemberSerializer
    page_order = "id"

    @extend_schema(parameters=[_LADDER], responses=serializers.ClassMemberSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Each member, how far they have come, and their best bot's rating."""
        classroom = own_class(request, pk)
        rows = {row.member.pk: row for row in progress_of(classroom, chosen_season(request))}
        page = self.paginate_queryset(classroom.members.all()) or []
        found = [rows[member.pk] for member in page if member.pk in rows]
        return self.get_paginated_response(self.get_serializer(found, many=True).data)


class RosterImport(APIView):
    permission_classes = [IsAuthenticated]
    parser_classes = [MultiPartParser]

    @extend_schema(
        request=serializers.RosterSerializer,
        responses={200: serializers.RosterReportSerializer, "4XX": RefusalSerializer},
    )
    def post(self, request: Request, pk: int) -> Response:
        """What a CSV roster would do. With `apply` it is done, all or nothing, and `links` are given."""
        classroom, form = own_class(request, pk), serializers.RosterSerializer(data=request.data)
        form.is_valid(raise_exception=True)
        roster = read_roster(form.validated_data["roster"].read())
        plan = plan_enrolment(classroom, roster.students)
        slips = enrol(classroom, plan, by=user_of(request)) if form.validated_data["apply"] else []
        report = {"lines": plan, "notes": roster.notes, "links": slips}
        return Response(serializers.RosterReportSerializer(report).data)


class Links(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(
        request=serializers.ClassLinksWantedSerializer,
        responses={200: serializers.ClassLinksSerializer, "4XX": RefusalSerializer},
    )
    def post(self, request: Request, pk: int) -> Response:
        """New one-time links that set a password. They replace those members' earlier links."""
        classroom, form = own_class(request, pk), serializers.ClassLinksWantedSerializer(data=request.data)
        form.is_valid(raise_exception=True)
        if (wanted := form.validated_data.get("members")) is None:
            members = services.awaiting_first_login(classroom)
        else:
            members = list(classroom.members.filter(pk__in=wanted))
            if strangers := set(wanted) - {member.pk for member in members}:
                raise RefusedError(f"members: this class has no member with the id {min(strangers)}.")
        slips = services.issue_links(classroom, members, by=user_of(request))
        return Response(serializers.ClassLinksSerializer({"links": slips}).data)


class _AcceptAnything(DefaultContentNegotiation):
    def get_accept_list(self, request: Request) -> list[str]:
        return ["*/*"]


class _Download(APIView):
    permission_classes = [IsAuthenticated]
    content_negotiation_class = _AcceptAnything


class Results(_Download):
    @extend_schema(parameters=[_LADDER], responses={(200, "text/csv"): str, "4XX": RefusalSerializer})
    def get(self, request: Request, pk: int) -> StreamingHttpResponse:
        """One row per student, as CSV."""
        classroom = own_class(request, pk)
        return exports.results_response(classroom, progress_of(classroom, chosen_season(request)))


class Sources(_Download):
    @extend_schema(
        parameters=[_LADDER],
        responses={(200, "application/zip"): OpenApiTypes.BINARY, "4XX": RefusalSerializer},
    )
    def get(self, request: Request, pk: int) -> StreamingHttpResponse:
        """Every student's sources, as one zip."""
        classroom = own_class(request, pk)
        return exports.sources_response(classroom, progress_of(classroom, chosen_season(request)))
