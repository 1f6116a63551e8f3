"""Serializers and fields that every app's API uses."""

from typing import Any

from django.conf import settings
from rest_framework import serializers


class PageUrlField(serializers.URLField):
    """The absolute URL of an object's page."""

    def __init__(self) -> None:
        super().__init__(source="get_absolute_url", read_only=True)

    def to_representation(self, value: str) -> str:
        return f"{settings.HOTEL_URL}{value}"


class RefusalSerializer(serializers.Serializer[Any]):
    detail = serializers.CharField()
