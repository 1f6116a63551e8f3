from typing import Any

from rest_framework import serializers

from hotel_platform.core.ids import MAX_ID
from hotel_platform.core.serializers import PageUrlField
from hotel_platform.news.models import (
    KIND_LABELS,
    MAX_BODY_LENGTH,
    MAX_TITLE_LENGTH,
    Announcement,
    Notification,
)


class AnnouncementSerializer(serializers.ModelSerializer[Announcement]):
    ladder = serializers.SlugRelatedField[Any]("slug", read_only=True, allow_null=True)
    tournament = serializers.SlugRelatedField[Any]("slug", read_only=True, allow_null=True)
    url = PageUrlField()

    class Meta:
        model = Announcement
        fields = ["id", "title", "body", "created_at", "edited_at", "url", "ladder", "tournament"]

    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {
            "class": serializers.IntegerField(source="classroom_id", allow_null=True)
        }


class EventChoiceSerializer(serializers.Serializer[Any]):
    ladder = serializers.SlugField(required=False, allow_null=True, max_length=50, help_text="Its slug.")
    tournament = serializers.SlugField(required=False, allow_null=True, max_length=50, help_text="Its slug.")

    def get_fields(self) -> dict[str, Any]:
        pk = serializers.IntegerField(
            required=False, allow_null=True, min_value=1, max_value=MAX_ID, help_text="Its id."
        )
        return super().get_fields() | {"class": pk}


class AnnouncementTextSerializer(serializers.Serializer[Any]):
    title = serializers.CharField(max_length=MAX_TITLE_LENGTH)
    body = serializers.CharField(
        required=False, allow_blank=True, max_length=MAX_BODY_LENGTH, help_text="In Markdown."
    )


class NewAnnouncementSerializer(AnnouncementTextSerializer, EventChoiceSerializer):
    """It names exactly one event."""


class NotificationSerializer(serializers.ModelSerializer[Notification]):
    kind = serializers.CharField(help_text=f"One of {', '.join(KIND_LABELS)}.")
    url = PageUrlField()

    class Meta:
        model = Notification
        fields = ["id", "kind", "text", "url", "announcement", "is_read", "created_at"]


class ReadNotificationsSerializer(serializers.Serializer[Any]):
    ids = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=MAX_ID),
        required=False,
        max_length=1000,
        help_text="Leave it out to mark all.",
    )


class MailChoiceSerializer(serializers.Serializer[Any]):
    kinds = serializers.ListField(child=serializers.ChoiceField(list(KIND_LABELS)), max_length=100)
    address = serializers.EmailField(
        read_only=True, allow_null=True, help_text="Null without a confirmed address or a mail server."
    )
