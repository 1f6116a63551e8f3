"""The API for marks. A class's organisers change them, its assistants read them, and others get 404."""

from typing import Any

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from hotel_platform.accounts.permissions import require_user
from hotel_platform.classes.models import Classroom, Member
from hotel_platform.classes.selectors.reports import get_readable_report, get_requested_report
from hotel_platform.core.downloads import DownloadView
from hotel_platform.core.validation import validate_api_data
from hotel_platform.marks import serializers
from hotel_platform.marks.exports import CanvasId, export_marks
from hotel_platform.marks.selectors.schemes import find_scheme, get_student
from hotel_platform.marks.selectors.sheets import Sheet, get_own_marks, get_sheet
from hotel_platform.marks.services import schemes
from hotel_platform.marks.services.boss_tests import resume_tests

_SEASON = [
    OpenApiParameter("ladder", str, description="By default, the one that the class's results describe."),
    OpenApiParameter("season", int, description="By default, the one that the class's results describe."),
]
_EXPORT = [
    *_SEASON,
    OpenApiParameter("partial", bool, description="Leave out the students whose marks are not final yet."),
    OpenApiParameter("ids", enum=CanvasId.values, description="For Canvas: the column of the student ids."),
]


@extend_schema(parameters=_SEASON)
class MarkList(generics.GenericAPIView[Any]):
    permission_classes = [IsAuthenticated]
    queryset = Member.objects.none()
    page_order = "id"

    @extend_schema(responses=serializers.MarkSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Each student's mark, with its parts. Until the season closes, it is a preview."""
        marks = sorted(get_sheet(get_readable_report(request, pk)).marks, key=lambda mark: mark.id)
        page = self.paginate_queryset(marks)
        return self.get_paginated_response(serializers.MarkSerializer(page, many=True).data)


@extend_schema(parameters=_SEASON)
class SchemeDetail(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(responses=serializers.SchemeSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """The class's scheme for a season."""
        return Response(serializers.SchemeSerializer(get_sheet(get_readable_report(request, pk))).data)

    @extend_schema(request=serializers.SchemeSettingsSerializer, responses=serializers.SchemeSerializer)
    def put(self, request: Request, pk: int) -> Response:
        """Create or change it. A setting that is left out keeps its value, or gets its default."""
        report = get_requested_report(request, pk)
        current = serializers.SchemeSerializer(Sheet(old)).data if (old := find_scheme(report)) else {}
        settings = validate_api_data(serializers.SchemeSettingsSerializer, request, changing=current)
        scheme = schemes.save_scheme(report, settings, by=require_user(request))
        return Response(serializers.SchemeSerializer(Sheet(scheme)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Delete it, with its overrides. The results of the boss tests stay."""
        schemes.delete_scheme(get_requested_report(request, pk), by=require_user(request))
        return Response(status=204)


@extend_schema(parameters=_SEASON)
class OverrideDetail(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(request=serializers.OverrideSerializer, responses=serializers.OverrideSerializer)
    def put(self, request: Request, pk: int, member: int) -> Response:
        """Give a student this mark in place of the scheme's."""
        report = get_requested_report(request, pk)
        student, data = (
            get_student(report, member),
            validate_api_data(serializers.OverrideSerializer, request),
        )
        override = schemes.set_override(report, student, **data, by=require_user(request))
        return Response(serializers.OverrideSerializer(override).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int, member: int) -> Response:
        """Go back to the scheme's mark."""
        report = get_requested_report(request, pk)
        schemes.remove_override(report, get_student(report, member), by=require_user(request))
        return Response(status=204)


class ResumeTests(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(parameters=_SEASON, request=None, responses=serializers.ResumedTestsSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Continue the stopped boss tests from the deals that they have played."""
        sheet = get_sheet(get_requested_report(request, pk))
        return Response({"resumed": resume_tests(sheet, by=require_user(request))})


class MarksDownload(DownloadView):
    permission_classes = [IsAuthenticated]

    @extend_schema(parameters=_EXPORT, responses={(200, "text/csv"): str})
    def get(self, request: Request, pk: int, system: str) -> StreamingHttpResponse:
        """The final marks, as a CSV file that this system's gradebook imports."""
        sheet = get_sheet(get_readable_report(request, pk))
        return export_marks(sheet, system, request.query_params, by=require_user(request))


class OwnMarks(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(responses=serializers.OwnMarksSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """For a member: each of the class's schemes, with your mark once it is released."""
        classroom = get_object_or_404(Classroom.objects.visible_to(request.user), pk=pk)
        found = get_own_marks(classroom, require_user(request))
        return Response(serializers.OwnMarksSerializer({"results": found}).data)
