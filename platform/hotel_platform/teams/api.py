from typing import Any

import django_filters
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from hotel_platform.accounts.authentication import user_of
from hotel_platform.core.api_errors import RefusalSerializer
from hotel_platform.core.serializers import PageField
from hotel_platform.core.submitted import validated
from hotel_platform.teams import services
from hotel_platform.teams.models import Team, TeamInvitation

_DONE = {204: None, "4XX": RefusalSerializer}


class TeamSerializer(serializers.ModelSerializer[Team]):
    members = serializers.SlugRelatedField[Any]("username", many=True, read_only=True)
    url = PageField()

    class Meta:
        model = Team
        fields = ["id", "name", "members", "created_at", "url"]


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


class Teams(generics.ListAPIView[Team]):
    queryset = Team.objects.prefetch_related("members")
    serializer_class = TeamSerializer
    filterset_class = TeamFilter

    @extend_schema(request=NewTeamSerializer, responses={201: TeamSerializer, "4XX": RefusalSerializer})
    def post(self, request: Request) -> Response:
        """Form a team, with you as its first member."""
        team = services.create_team(validated(NewTeamSerializer, request)["name"], by=user_of(request))
        return Response(TeamSerializer(team).data, status=201)


class TeamDetail(generics.RetrieveAPIView[Team]):
    queryset = Teams.queryset
    serializer_class = TeamSerializer


class Invite(APIView):
    @extend_schema(
        request=NewTeamInvitationSerializer,
        responses={201: TeamInvitationSerializer, "4XX": RefusalSerializer},
    )
    def post(self, request: Request, pk: int) -> Response:
        """Invite someone to your team."""
        username = validated(NewTeamInvitationSerializer, request)["username"]
        invitation = services.invite(get_object_or_404(Team, pk=pk), username, by=user_of(request))
        return Response(TeamInvitationSerializer(invitation).data, status=201)


class Leave(APIView):
    @extend_schema(request=None, responses=_DONE)
    def post(self, request: Request, pk: int) -> Response:
        """Leave a team. Its bots stay with it."""
        services.leave(get_object_or_404(Team, pk=pk), by=user_of(request))
        return Response(status=204)


class Invitations(generics.ListAPIView[TeamInvitation]):
    """Those to you, and those from your teams."""

    queryset = TeamInvitation.objects.none()
    serializer_class = TeamInvitationSerializer
    permission_classes = [IsAuthenticated]

    def get_queryset(self) -> QuerySet[TeamInvitation]:
        user, every = user_of(self.request), TeamInvitation.objects.select_related("team", "user")
        return every.filter(user=user) | every.filter(team__in=user.memberships.values("team"))


class InvitationDetail(APIView):
    @extend_schema(responses=_DONE)
    def delete(self, request: Request, pk: int) -> Response:
        """Decline an invitation, or take your team's back."""
        services.dismiss(get_object_or_404(TeamInvitation, pk=pk), by=user_of(request))
        return Response(status=204)


class Accept(APIView):
    @extend_schema(request=None, responses=_DONE)
    def post(self, request: Request, pk: int) -> Response:
        """Join the team that invited you."""
        services.accept(get_object_or_404(TeamInvitation, pk=pk), by=user_of(request))
        return Response(status=204)
