from datetime import datetime
from typing import Any

from rest_framework import serializers

from hotel_platform.bots.models import Bot, Version, VersionStatus
from hotel_platform.bots.selectors import get_author_message, get_requirement_warnings, get_upload_times
from hotel_platform.bots.services.uploads import Submission
from hotel_platform.core.serializers import PageUrlField
from hotel_platform.jobs.serializers import QueuePlaceField


class BotSerializer(serializers.ModelSerializer[Bot]):
    owner = serializers.CharField(
        source="author_name", allow_null=True, help_text="A user's or a team's name. Null for a house bot."
    )
    url = PageUrlField()

    class Meta:
        model = Bot
        fields = ["id", "name", "owner", "team", "summary", "current", "created_at", "url"]


class VersionSerializer(serializers.ModelSerializer[Version]):
    """What anyone may see."""

    name = serializers.CharField(source="bot.name")
    digest = serializers.CharField(source="package_id", allow_null=True)
    status = serializers.ChoiceField(VersionStatus.choices)
    url = PageUrlField()

    class Meta:
        model = Version
        fields = [
            "id",
            "bot",
            "name",
            "number",
            "digest",
            "language",
            "status",
            "benched_at",
            "created_at",
            "url",
        ]


class OwnVersionSerializer(VersionSerializer):
    """What the owner and organisers see."""

    message = serializers.SerializerMethodField(help_text="Why it failed, waits or is not active.")
    warnings = serializers.SerializerMethodField(help_text="About requirements that the arena does not meet.")
    queue = QueuePlaceField()
    uploads = serializers.SerializerMethodField(help_text="Every time that it was uploaded, oldest first.")
    build_command = serializers.CharField(source="record.build_command", allow_blank=True)
    build_log = serializers.CharField(source="record.build_log", allow_blank=True)
    run_command = serializers.CharField(source="record.run_command", allow_blank=True)
    trial_log = serializers.CharField(source="record.trial_log", allow_blank=True)

    class Meta(VersionSerializer.Meta):
        fields = [
            *VersionSerializer.Meta.fields,
            "entry",
            "message",
            "warnings",
            "queue",
            "uploads",
            "build_command",
            "build_log",
            "run_command",
            "trial_log",
        ]

    def get_message(self, version: Version) -> str:
        return get_author_message(version, self.context["request"].user)

    def get_warnings(self, version: Version) -> list[str]:
        return get_requirement_warnings(version)

    def get_uploads(self, version: Version) -> list[datetime]:
        return get_upload_times(version)


class ReceiptSerializer(OwnVersionSerializer):
    """The response to an upload: the version, and the time and effect of that upload."""

    uploaded_at = serializers.SerializerMethodField()
    notice = serializers.SerializerMethodField(help_text="What the upload did that you may not expect.")

    class Meta(OwnVersionSerializer.Meta):
        fields = [*OwnVersionSerializer.Meta.fields, "uploaded_at", "notice"]

    def get_uploaded_at(self, version: Version) -> datetime:
        submission: Submission = self.context["submission"]
        return submission.upload.uploaded_at

    def get_notice(self, version: Version) -> str:
        submission: Submission = self.context["submission"]
        return submission.notice


class LibrarySerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    versions = serializers.ListField(
        child=serializers.CharField(),
        help_text="More than one if workers differ, and none if they do not say.",
    )
    modules = serializers.ListField(child=serializers.CharField(), help_text="The names that import it.")


class LibrariesSerializer(serializers.Serializer[Any]):
    python = serializers.ListField(
        child=serializers.CharField(), help_text="The workers' versions of Python."
    )
    libraries = LibrarySerializer(many=True, help_text="Empty if the arena has not heard from a worker.")


class UploadSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    package = serializers.FileField(allow_empty_file=True)
    team = serializers.CharField(default="", allow_blank=True, help_text="The name of a team of yours.")
    off_ladders = serializers.BooleanField(
        default=False, help_text="Whether a new bot stays off `main`, as a boss should."
    )
