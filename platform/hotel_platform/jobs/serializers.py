from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from hotel_platform.jobs.estimates import Places, get_queue_place
from hotel_platform.jobs.models import Job


class QueuePlaceSerializer(serializers.Serializer[Any]):
    position = serializers.IntegerField(help_text="Among the queued jobs of its kind. 1 is next.")
    seconds = serializers.IntegerField(
        allow_null=True, help_text="An estimate of the time until it is done. Null if no worker can run it."
    )


@extend_schema_field(QueuePlaceSerializer(allow_null=True))
class QueuePlaceField(serializers.Field[Job, Any, Any, Any]):
    """The place in the queue of an object's `job`, or null if it is not queued."""

    def __init__(self) -> None:
        super().__init__(source="job", read_only=True, allow_null=True, help_text="Null unless it is queued.")
        self._known: Places = {}

    def to_representation(self, value: Job) -> Any:
        place = get_queue_place(value, self._known)
        return QueuePlaceSerializer(place).data if place else None
