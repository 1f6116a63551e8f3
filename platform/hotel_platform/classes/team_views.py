"""The pages and the API routes for a class's teams."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from hotel_platform.accounts.permissions import require_user
from hotel_platform.classes import serializers
from hotel_platform.classes.forms import TeamChoiceForm
from hotel_platform.classes.models import Classroom, Member
from hotel_platform.classes.selectors.classes import get_own_class, get_staffed_class
from hotel_platform.classes.selectors.teams import get_other_teams, get_team_rows, group_by_member
from hotel_platform.classes.services import assignment
from hotel_platform.core.errors import RefusedError
from hotel_platform.core.serializers import RefusalSerializer
from hotel_platform.core.validation import get_post_data, validate_api_data
from hotel_platform.teams.models import Team


@never_cache
@login_required
def class_teams(request: HttpRequest, pk: int) -> HttpResponse:
    classroom = (get_own_class if request.method == "POST" else get_staffed_class)(request, pk)
    form = TeamChoiceForm(get_post_data(request), classroom=classroom)
    if form.is_valid():
        labels = dict.fromkeys(form.cleaned_data["members"], form.cleaned_data["team"])
        try:
            assignment.assign_teams(classroom, labels, by=require_user(request))
            messages.success(request, "The teams are saved.")
            return redirect("class-teams", pk)
        except RefusedError as error:
            form.add_error("team", str(error))
    rows = get_team_rows(classroom)
    by_member, others = group_by_member(rows), get_other_teams(classroom)
    members = sorted(classroom.members.select_related("user"), key=lambda member: str(member).casefold())
    context = {
        "class": classroom,
        "may_manage": classroom.is_run_by(request.user),
        "form": form,
        "teams": rows,
        "members": [(member, by_member[member.pk], others[member.user_id]) for member in members],
        "ticked": form.cleaned_data.get("members", []) if form.is_bound else [],
    }
    return render(request, "classes/teams.html", context)


@require_POST
@login_required
def lock(request: HttpRequest, pk: int) -> HttpResponse:
    assignment.lock_teams(get_own_class(request, pk), "unlock" not in request.POST, by=require_user(request))
    return redirect("class-teams", pk)


@require_POST
@login_required
def let_in(request: HttpRequest, pk: int, member: int) -> HttpResponse:
    team = get_object_or_404(Team, pk=pk)
    assignment.let_in(team, member, by=require_user(request))
    return redirect(team)


def _describe(classroom: Classroom) -> dict[str, Any]:
    found = {"locked": classroom.locks_teams, "teams": get_team_rows(classroom)}
    return serializers.ClassTeamsSerializer(found).data


class ClassTeams(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(responses=serializers.ClassTeamsSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """The teams that the class's organisers have assigned."""
        return Response(_describe(get_staffed_class(request, pk)))

    @extend_schema(
        request=serializers.ClassTeamsChangeSerializer,
        responses={200: serializers.ClassTeamsSerializer, "4XX": RefusalSerializer},
    )
    def post(self, request: Request, pk: int) -> Response:
        """Assign members to teams, and lock or unlock the teams. It does all of that, or nothing."""
        classroom, user = get_own_class(request, pk), require_user(request)
        changes = validate_api_data(serializers.ClassTeamsChangeSerializer, request)
        with transaction.atomic():
            if labels := {each["member"]: each["team"] for each in changes.get("assign", [])}:
                assignment.assign_teams(classroom, labels, by=user)
            if changes["locked"] is not None:
                assignment.lock_teams(classroom, changes["locked"], by=user)
        return Response(_describe(classroom))


class AwaitedList(generics.ListAPIView[Member]):
    """The students whom a class has assigned to your team, and who wait for a member to let them in."""

    permission_classes = [IsAuthenticated]
    queryset = Member.objects.none()
    serializer_class = serializers.TeamMemberSerializer

    def get_queryset(self) -> QuerySet[Member]:
        team = get_object_or_404(require_user(self.request).teams, pk=self.kwargs["pk"])
        return team.awaited_members.joined().select_related("user")


class LetIn(APIView):
    @extend_schema(request=None, responses={204: None, "4XX": RefusalSerializer})
    def post(self, request: Request, pk: int, member: int) -> Response:
        """Let such a student into your team. They can then read its bots."""
        assignment.let_in(get_object_or_404(Team, pk=pk), member, by=require_user(request))
        return Response(status=204)
