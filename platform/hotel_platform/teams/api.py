from typing import Any

import django_filters
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from hotel_platform.accounts.permissions import require_user
from hotel_platform.core.serializers import PageUrlField, RefusalSerializer
from hotel_platform.core.validation import validate_api_data
from hotel_platform.teams import services
from hotel_platform.teams.models import Team, TeamInvitation

_NO_CONTENT = {204: None, "4XX": RefusalSerializer}


class TeamSerializer(serializers.ModelSerializer[Team]):
    members = serializers.SlugRelatedField[Any]("username", many=True, read_only=True)
    is_locked = serializers.SerializerMethodField(help_text="Only its class's organisers can change it.")
    url = PageUrlField()

    class Meta:
        model = Team
        fields = ["id", "name", "members", "is_locked", "created_at", "url"]

    def get_is_locked(self, team: Team) -> bool:
        return any(membership.is_locked for membership in team.memberships.all())


class NewTeamSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()


class TeamInvitationSerializer(serializers.ModelSerializer[TeamInvitation]):
    team_name = serializers.CharField(source="team.name")
    username = serializers.CharField(source="user.username")

    class Meta:
        model = TeamInvitation
        fields = ["id", "team", "team_name", "username", "created_at"]


class NewTeamInvitationSerializer(serializers.Serializer[Any]):
    username = serializers.CharField()


class TeamFilter(django_filters.FilterSet):  # type: ignore[misc]
    name = django_filters.CharFilter(lookup_expr="iexact")
    member = django_filters.CharFilter("members__username", lookup_expr="iexact")


class TeamList(generics.ListAPIView[Team]):
    queryset = Team.objects.prefetch_related("members", "memberships")
    serializer_class = TeamSerializer
    filterset_class = TeamFilter

    @extend_schema(request=NewTeamSerializer, responses={201: TeamSerializer, "4XX": RefusalSerializer})
    def post(self, request: Request) -> Response:
        """Form a team, with you as its first member."""
        team = services.create_team(
            validate_api_data(NewTeamSerializer, request)["name"], by=require_user(request)
        )
        return Response(TeamSerializer(team).data, status=201)


class TeamDetail(generics.RetrieveAPIView[Team]):
    queryset = TeamList.queryset
    serializer_class = TeamSerializer


class TeamInvite(APIView):
    @extend_schema(
        request=NewTeamInvitationSerializer,
        responses={201: TeamInvitationSerializer, "4XX": RefusalSerializer},
    )
    def post(self, request: Request, pk: int) -> Response:
        """Invite someone to your team."""
        username = validate_api_data(NewTeamInvitationSerializer, request)["username"]
        invitation = services.invite(get_object_or_404(Team, pk=pk), username, by=require_user(request))
        return Response(TeamInvitationSerializer(invitation).data, status=201)


class TeamLeave(APIView):
    @extend_schema(request=None, responses=_NO_CONTENT)
    def post(self, request: Request, pk: int) -> Response:
        """Leave a team. Its bots stay with it."""
        services.leave(get_object_or_404(Team, pk=pk), by=require_user(request))
        return Response(status=204)


class InvitationList(generics.ListAPIView[TeamInvitation]):
    """The invitations to you and from your teams."""

    queryset = TeamInvitation.objects.none()
    serializer_class = TeamInvitationSerializer
    permission_classes = [IsAuthenticated]

    def get_queryset(self) -> QuerySet[TeamInvitation]:
        user, invitations = require_user(self.request), TeamInvitation.objects.select_related("team", "user")
        return invitations.filter(Q(user=user) | Q(team__in=user.memberships.values("team")))


class InvitationDetail(APIView):
    @extend_schema(responses=_NO_CONTENT)
    def delete(self, request: Request, pk: int) -> Response:
        """Decline an invitation, or withdraw one from your team."""
        services.delete_invitation(get_object_or_404(TeamInvitation, pk=pk), by=require_user(request))
        return Response(status=204)


class InvitationAccept(APIView):
    @extend_schema(request=None, responses=_NO_CONTENT)
    def post(self, request: Request, pk: int) -> Response:
        """Join the team that invited you."""
        services.accept(get_object_or_404(TeamInvitation, pk=pk), by=require_user(request))
        return Response(status=204)
