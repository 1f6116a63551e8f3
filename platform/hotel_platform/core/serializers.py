"""Fields that the API of every app uses."""

from django.conf import settings
from rest_framework import serializers


class PageField(serializers.URLField):
    """The full address of an object's page."""

    def __init__(self) -> None:
        super().__init__(source="get_absolute_url", read_only=True)

    def to_representation(self, value: str) -> str:
        return f"{settings.HOTEL_URL}{value}"
