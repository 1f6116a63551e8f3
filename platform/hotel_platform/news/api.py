from collections.abc import Mapping
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.decorators import method_decorator
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics
from rest_framework.permissions import AllowAny, IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from hotel_platform.accounts import conf
from hotel_platform.accounts.permissions import require_user
from hotel_platform.accounts.selectors import get_confirmed_addresses
from hotel_platform.core.errors import RefusedError
from hotel_platform.core.validation import validate_api_data
from hotel_platform.events.lookups import EVENT_MODELS, Event, get_visible_event
from hotel_platform.news import serializers
from hotel_platform.news.models import Announcement, MailChoice, Notification
from hotel_platform.news.selectors import get_mail_kinds, get_visible_announcement
from hotel_platform.news.serializers import AnnouncementSerializer, MailChoiceSerializer
from hotel_platform.news.services import announcements
from hotel_platform.news.services.inbox import mark_read
from hotel_platform.news.services.mail import choose_mail


def _get_event(request: Request, data: Mapping[str, Any]) -> Event:
    kinds = [kind for kind in EVENT_MODELS if data.get(kind)]
    if len(kinds) != 1:
        raise RefusedError("Give exactly one of ladder (a slug), tournament (a slug) and class (an id).")
    return get_visible_event(request, kinds[0], **{"pk" if kinds[0] == "class" else "slug": data[kinds[0]]})


@extend_schema_view(get=extend_schema(parameters=[serializers.EventChoiceSerializer]))
class AnnouncementList(generics.ListAPIView[Announcement]):
    """The announcements of one event, or of all that you may see, newest first."""

    queryset = Announcement.objects.none()
    serializer_class = AnnouncementSerializer

    def get_queryset(self) -> QuerySet[Announcement]:
        choice = serializers.EventChoiceSerializer(data=self.request.query_params)
        choice.is_valid(raise_exception=True)
        rows: QuerySet[Announcement] = Announcement.objects.visible_to(self.request.user)
        if any(choice.validated_data.values()):
            rows = _get_event(self.request, choice.validated_data).announcements.all()
        return rows.prefetch_related("ladder", "tournament")

    @extend_schema(request=serializers.NewAnnouncementSerializer, responses={201: AnnouncementSerializer})
    def post(self, request: Request) -> Response:
        """Post an announcement, and notify the event's people. For those who run the event."""
        data = validate_api_data(serializers.NewAnnouncementSerializer, request)
        event, user = _get_event(request, data), require_user(request)
        announcement = announcements.announce(event, data["title"], data.get("body", ""), by=user)
        return Response(AnnouncementSerializer(announcement).data, status=201)


class AnnouncementDetail(APIView):
    @extend_schema(responses=AnnouncementSerializer)
    def get(self, request: Request, pk: int) -> Response:
        return Response(AnnouncementSerializer(get_visible_announcement(request, pk)).data)

    @extend_schema(request=serializers.AnnouncementTextSerializer, responses=AnnouncementSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Correct it. Nobody is notified again."""
        announcement = get_visible_announcement(request, pk)
        current = AnnouncementSerializer(announcement).data
        changes = validate_api_data(serializers.AnnouncementTextSerializer, request, changing=current)
        announcements.correct_announcement(announcement, **changes, by=require_user(request))
        return Response(AnnouncementSerializer(announcement).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Delete it, from every inbox too."""
        announcements.delete_announcement(get_visible_announcement(request, pk), by=require_user(request))
        return Response(status=204)


class NotificationList(generics.ListAPIView[Notification]):
    """Your inbox, newest first. Reading it here marks nothing as read."""

    queryset = Notification.objects.none()
    serializer_class = serializers.NotificationSerializer
    permission_classes = [IsAuthenticated]
    filterset_fields = ["kind", "is_read"]

    def get_queryset(self) -> QuerySet[Notification]:
        return Notification.objects.visible_to(require_user(self.request))


class NotificationsRead(APIView):
    @extend_schema(request=serializers.ReadNotificationsSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Mark notifications of yours as read."""
        ids = validate_api_data(serializers.ReadNotificationsSerializer, request).get("ids")
        mark_read(require_user(request), ids)
        return Response(status=204)


class MailChoiceDetail(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(responses=MailChoiceSerializer)
    def get(self, request: Request) -> Response:
        """The kinds of notification that you get by mail too, and where."""
        user = require_user(request)
        address = get_confirmed_addresses([user.pk]).get(user.pk) if conf.MAIL_SERVER else None
        return Response({"kinds": get_mail_kinds(user), "address": address})

    @extend_schema(request=MailChoiceSerializer, responses=MailChoiceSerializer)
    def put(self, request: Request) -> Response:
        """Choose the kinds of notification that you get by mail too."""
        choose_mail(require_user(request), validate_api_data(MailChoiceSerializer, request)["kinds"])
        return self.get(request)


@method_decorator(login_not_required, name="dispatch")
class MailStop(APIView):
    """The address in a mail's List-Unsubscribe header."""

    authentication_classes = []
    permission_classes = [AllowAny]

    @extend_schema(responses={302: None})
    def get(self, request: Request, token: str) -> HttpResponse:
        """Go to the page that asks first."""
        return redirect("notifications-stop", token)

    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, token: str) -> Response:
        """Stop all notifications by mail with one click, as RFC 8058 describes."""
        choose_mail(get_object_or_404(MailChoice, stop_token=token).user, [])
        return Response(status=204)
