from typing import Any

from allauth.socialaccount.models import SocialAccount
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, status
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from hotel_platform.accounts.permissions import require_user
from hotel_platform.classes.models import Member
from hotel_platform.signin.selectors import get_offered_places
from hotel_platform.signin.services import places, sign_ins


class SignInSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    issuer = serializers.CharField(source="provider")
    addresses = serializers.ListField(
        source="extra_data.addresses", child=serializers.CharField(), help_text="The verified ones."
    )


class RosterInvitationSerializer(serializers.Serializer[Member]):
    id = serializers.IntegerField()
    class_name = serializers.CharField(source="classroom.name")
    name = serializers.CharField(help_text="Your name, as the roster has it.")
    email = serializers.CharField()


class SignInList(generics.ListAPIView[Any]):
    """The providers' accounts that are linked to yours."""

    permission_classes = [IsAuthenticated]
    serializer_class = SignInSerializer
    filter_backends = []

    def get_queryset(self) -> Any:
        return SocialAccount.objects.filter(user=require_user(self.request))


class SignInDetail(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Unlink it. 409 if it is your only way to log in."""
        user = require_user(request)
        sign_ins.unlink(get_object_or_404(SocialAccount, user=user, pk=pk), user)
        return Response(status=status.HTTP_204_NO_CONTENT)


class RosterInvitationList(generics.ListAPIView[Member]):
    """The places on classes' rosters that have a verified address of yours."""

    permission_classes = [IsAuthenticated]
    serializer_class = RosterInvitationSerializer
    filter_backends = []

    def get_queryset(self) -> QuerySet[Member]:
        return get_offered_places(require_user(self.request))


class RosterInvitationAccept(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        """Take the place. The class's organisers can then read your sources, and keep them for marking."""
        user = require_user(request)
        places.take_place(get_object_or_404(get_offered_places(user), pk=pk), user)
        return Response(status=status.HTTP_204_NO_CONTENT)


class RosterInvitationDecline(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        """Decline the place, which stays on the roster."""
        user = require_user(request)
        places.decline_place(get_object_or_404(get_offered_places(user), pk=pk), user)
        return Response(status=status.HTTP_204_NO_CONTENT)
