"""The API for a class's organisers, and for its assistants, who only read. Everyone else gets 404."""

from typing import Any

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics
from rest_framework.parsers import MultiPartParser
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from hotel_platform.accounts.models import User
from hotel_platform.accounts.permissions import require_user
from hotel_platform.classes import exports, serializers
from hotel_platform.classes.models import Classroom, Member
from hotel_platform.classes.roster.parser import Choices, parse_roster
from hotel_platform.classes.roster.plan import plan_enrolment
from hotel_platform.classes.selectors.classes import (
    get_exposed_members,
    get_never_logged_in,
    get_own_class,
    get_staffed_class,
    get_unrecorded_members,
)
from hotel_platform.classes.selectors.reports import get_readable_report, get_requested_report
from hotel_platform.classes.services import details, membership
from hotel_platform.classes.services.enrolment import enrol
from hotel_platform.classes.services.record import add_to_record
from hotel_platform.core.downloads import DownloadView
from hotel_platform.core.errors import RefusedError
from hotel_platform.core.serializers import RefusalSerializer
from hotel_platform.core.validation import validate_api_data

_SEASON = [
    OpenApiParameter(
        "ladder", str, description="By default, the newest that the class is invited to, or else main."
    ),
    OpenApiParameter(
        "season", int, description="By default, the last that the class has a record of, or else the latest."
    ),
]
_REPORT = [
    *_SEASON,
    OpenApiParameter("revision", int, description="Of a closed season. By default, the latest."),
]


class _OwnClasses(generics.GenericAPIView[Classroom]):
    permission_classes = [IsAuthenticated]
    serializer_class = serializers.ClassSerializer

    def get_queryset(self) -> QuerySet[Classroom]:
        return Classroom.objects.staffed_by(self.request.user)


class ClassList(_OwnClasses, generics.ListCreateAPIView[Classroom]):
    """The classes that you run or assist in."""

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = membership.create_class(
            **serializer.validated_data, by=require_user(self.request)
        )


class ClassDetail(_OwnClasses, generics.RetrieveAPIView[Classroom]):
    """A class that you run or assist in."""

    @extend_schema(responses={200: serializers.ClassSerializer, "4XX": RefusalSerializer})
    def patch(self, request: Request, pk: int) -> Response:
        """Change its name or its description."""
        classroom, user = get_own_class(request, pk), require_user(request)
        current = self.get_serializer(classroom).data
        changes = validate_api_data(serializers.ClassSerializer, request, changing=current)
        membership.rename_class(classroom, changes.get("name", classroom.name), by=user)
        membership.describe_class(classroom, changes.get("description", classroom.description), by=user)
        return Response(self.get_serializer(classroom).data)


class AssistantList(generics.ListAPIView[User]):
    """The class's assistants."""

    permission_classes = [IsAuthenticated]
    queryset = User.objects.none()
    serializer_class = serializers.ClassAssistantSerializer
    page_order = "id"

    def get_queryset(self) -> QuerySet[User]:
        return get_staffed_class(self.request, self.kwargs["pk"]).assistants.all()

    @extend_schema(responses={201: serializers.ClassAssistantSerializer, "4XX": RefusalSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Add an assistant, who need not be an organiser of the arena."""
        classroom = get_own_class(request, pk)
        user = validate_api_data(serializers.ClassAssistantSerializer, request)["username"]
        membership.add_assistant(classroom, user, by=require_user(request))
        return Response(self.get_serializer(user).data, status=201)


class AssistantDetail(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int, user: int) -> Response:
        """Remove an assistant, or step down as one."""
        classroom = (get_staffed_class if user == request.user.pk else get_own_class)(request, pk)
        assistant = get_object_or_404(classroom.assistants, pk=user)
        membership.remove_assistant(classroom, assistant, by=require_user(request))
        return Response(status=204)


class MemberList(generics.GenericAPIView[Any]):
    permission_classes = [IsAuthenticated]
    queryset = Member.objects.none()
    serializer_class = serializers.ClassMemberSerializer
    page_order = "id"

    @extend_schema(parameters=_REPORT, responses=serializers.ClassMemberSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Each member, with their progress and their best bot's rating. A sealed season gives its record."""
        report = get_readable_report(request, pk)
        rows = {row.person.id: row for row in report.get_rows()}
        if report.season.is_sealed:
            self.page_order = "number"
            records = report.classroom.sealed_members.filter(season=report.season)
            ids = [record.number for record in self.paginate_queryset(records) or []]
        else:
            ids = [member.pk for member in self.paginate_queryset(report.classroom.members.all()) or []]
        found = [rows[each] for each in ids if each in rows]
        data = serializers.ClassMemberSerializer(found, many=True, context={"report": report}).data
        return self.get_paginated_response(data)


class MemberDetail(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(responses=serializers.MemberDetailsSerializer)
    def get(self, request: Request, pk: int, member: int) -> Response:
        """A member's name, student id and email address."""
        student = get_object_or_404(get_staffed_class(request, pk).members, pk=member)
        return Response(serializers.MemberDetailsSerializer(student).data)

    @extend_schema(
        request=serializers.MemberChangeSerializer,
        responses={200: serializers.MemberDetailsSerializer, "4XX": RefusalSerializer},
    )
    def patch(self, request: Request, pk: int, member: int) -> Response:
        """Correct them, in the class and in its sealed records. The account is not changed."""
        student = get_object_or_404(get_own_class(request, pk).members, pk=member)
        current = serializers.MemberDetailsSerializer(student).data
        changes = validate_api_data(serializers.MemberChangeSerializer, request, changing=current)
        details.edit_member(student, changes, by=require_user(request))
        return Response(serializers.MemberDetailsSerializer(student).data)


class ExposedMemberList(generics.GenericAPIView[Member]):
    permission_classes = [IsAuthenticated]
    queryset = Member.objects.none()
    serializer_class = serializers.MemberDetailsSerializer
    page_order = "id"

    @extend_schema(responses=serializers.MemberDetailsSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """The members whose public username gives away their address or student number."""
        classroom = get_own_class(request, pk)
        exposed = classroom.members.filter(pk__in=[each.pk for each in get_exposed_members(classroom)])
        page = self.paginate_queryset(exposed.select_related("user"))
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    @extend_schema(
        request=serializers.UsernamesWantedSerializer,
        responses={200: serializers.UsernamesReplacedSerializer, "4XX": RefusalSerializer},
    )
    def post(self, request: Request, pk: int) -> Response:
        """Replace those usernames. The old ones still log in."""
        classroom = get_own_class(request, pk)
        ids = validate_api_data(serializers.UsernamesWantedSerializer, request).get("members")
        replaced = details.replace_usernames(classroom, ids, by=require_user(request))
        return Response(serializers.UsernamesReplacedSerializer({"replaced": replaced}).data)


class LateMemberList(generics.GenericAPIView[Member]):
    permission_classes = [IsAuthenticated]
    queryset = Member.objects.none()
    serializer_class = serializers.LateMemberSerializer
    page_order = "id"

    @extend_schema(parameters=_SEASON, responses=serializers.LateMemberSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """The members who joined after a season's deadline, and so are not in its record."""
        report = get_requested_report(request, pk)
        page = self.paginate_queryset(get_unrecorded_members(report.classroom, report.season))
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    @extend_schema(
        parameters=_SEASON,
        request=serializers.LateMembersWantedSerializer,
        responses={200: serializers.LateMembersAddedSerializer, "4XX": RefusalSerializer},
    )
    def post(self, request: Request, pk: int) -> Response:
        """Add them to the record, with what they had handed in by the deadline."""
        report = get_requested_report(request, pk)
        ids = validate_api_data(serializers.LateMembersWantedSerializer, request).get("members")
        added = add_to_record(report.classroom, report.season, ids, by=require_user(request))
        return Response(serializers.LateMembersAddedSerializer({"added": added}).data)


class RosterImport(APIView):
    permission_classes = [IsAuthenticated]
    parser_classes = [MultiPartParser]

    @extend_schema(
        request=serializers.RosterSerializer,
        responses={200: serializers.RosterReportSerializer, "4XX": RefusalSerializer},
    )
    def post(self, request: Request, pk: int) -> Response:
        """Preview a roster. With `apply`, import all of it or none, and return the new `links`."""
        classroom, form = get_own_class(request, pk), serializers.RosterSerializer(data=request.data)
        form.is_valid(raise_exception=True)
        fields = form.validated_data
        roster = parse_roster(fields["roster"].read(), fields["encoding"], Choices.from_fields(fields))
        plan = plan_enrolment(classroom, roster.students)
        links = (
            enrol(classroom, plan, by=require_user(request), skip=fields.get("skip", ()))
            if fields["apply"]
            else []
        )
        report = {"roster": roster, "lines": plan, "links": links}
        return Response(serializers.RosterReportSerializer(report).data)


class LinkList(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(
        request=serializers.ClassLinksWantedSerializer,
        responses={200: serializers.ClassLinksSerializer, "4XX": RefusalSerializer},
    )
    def post(self, request: Request, pk: int) -> Response:
        """Issue one-time links that set a password. They replace those members' earlier links."""
        classroom, form = (
            get_own_class(request, pk),
            serializers.ClassLinksWantedSerializer(data=request.data),
        )
        form.is_valid(raise_exception=True)
        if (ids := form.validated_data.get("members")) is None:
            members = get_never_logged_in(classroom)
        else:
            members = list(classroom.members.filter(pk__in=ids))
            if unknown := set(ids) - {member.pk for member in members}:
                raise RefusedError(f"members: this class has no member with the id {min(unknown)}.")
        links = membership.issue_links(classroom, members, by=require_user(request))
        return Response(serializers.ClassLinksSerializer({"links": links}).data)


class ResultsDownload(DownloadView):
    permission_classes = [IsAuthenticated]

    @extend_schema(parameters=_REPORT, responses={(200, "text/csv"): str, "4XX": RefusalSerializer})
    def get(self, request: Request, pk: int) -> StreamingHttpResponse:
        """One row per student, as CSV."""
        return exports.export_results(get_readable_report(request, pk), by=require_user(request))


class SourcesDownload(DownloadView):
    permission_classes = [IsAuthenticated]

    @extend_schema(
        parameters=_REPORT,
        responses={(200, "application/zip"): OpenApiTypes.BINARY, "4XX": RefusalSerializer},
    )
    def get(self, request: Request, pk: int) -> StreamingHttpResponse:
        """Every student's sources, as one zip."""
        return exports.export_sources(get_readable_report(request, pk), by=require_user(request))
