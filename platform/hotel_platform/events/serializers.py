from typing import Any

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.urls import reverse
from rest_framework import serializers

from hotel_platform.core.models import Branding
from hotel_platform.core.serializers import PageUrlField
from hotel_platform.events.branding import FIELDS, read_logo


class BrandingSerializer(serializers.ModelSerializer[Branding]):
    logo_url = serializers.SerializerMethodField()
    logo = serializers.FileField(write_only=True, required=False)
    remove_logo = serializers.BooleanField(write_only=True, required=False)

    class Meta:
        model = Branding
        fields = [*FIELDS, "logo_url", "logo", "remove_logo"]

    def get_logo_url(self, branding: Branding) -> str | None:
        return f"{settings.HOTEL_URL}{reverse('logo')}" if branding.logo_type else None

    def validate_name(self, name: str) -> str:
        return " ".join(name.split())

    def validate_logo(self, file: "UploadedFile[bytes]") -> dict[str, Any]:
        return read_logo(file)


class EventDateSerializer(serializers.Serializer[Any]):
    event = serializers.CharField(help_text="The name of the ladder or tournament.")
    title = serializers.CharField()
    at = serializers.DateTimeField()
    url = PageUrlField()


class AboutEventSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    description = serializers.CharField(allow_blank=True, help_text="In Markdown.")
    description_html = serializers.CharField(allow_blank=True)
    dates = EventDateSerializer(many=True)
    calendar_url = serializers.URLField(help_text="It needs no log-in, and is for the caller alone.")
