from typing import Any

from rest_framework import serializers

from hotel_platform.classes.models import MAX_MEMBERS, Classroom
from hotel_platform.classes.roster.encoding import ENCODINGS
from hotel_platform.classes.selectors import Stage
from hotel_platform.classes.services.enrolment import Outcome
from hotel_platform.core.ids import MAX_ID
from hotel_platform.core.serializers import PageUrlField


class ClassSerializer(serializers.ModelSerializer[Classroom]):
    url = PageUrlField()

    class Meta:
        model = Classroom
        fields = ["id", "name", "code", "created_at", "url"]
        read_only_fields = ["code"]


class _PersonSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="member.pk")
    username = serializers.CharField(source="member.user.username")
    name = serializers.CharField(source="member.name")
    student_id = serializers.CharField(source="member.student_id")
    email = serializers.CharField(source="member.email")


class ClassMemberSerializer(_PersonSerializer):
    stage = serializers.ChoiceField(Stage.choices)
    why = serializers.CharField()
    uploads = serializers.IntegerField()
    version = serializers.IntegerField(source="version.pk", allow_null=True)
    class_rank = serializers.IntegerField(allow_null=True)
    rating = serializers.FloatField(source="standing.rating", allow_null=True)
    low = serializers.FloatField(source="standing.low", allow_null=True)
    high = serializers.FloatField(source="standing.high", allow_null=True)
    games = serializers.IntegerField(source="standing.games", allow_null=True)


class ClassLinkSerializer(_PersonSerializer):
    link = serializers.URLField(source="url")
    expires_at = serializers.DateTimeField()


class ClassLinksSerializer(serializers.Serializer[Any]):
    links = ClassLinkSerializer(many=True)


class ClassLinksWantedSerializer(serializers.Serializer[Any]):
    members = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=MAX_ID),
        required=False,
        max_length=MAX_MEMBERS,
        help_text="Members' ids. By default, all who have never logged in.",
    )


class RosterSerializer(serializers.Serializer[Any]):
    roster = serializers.FileField()
    encoding = serializers.CharField(default="", help_text=f"One of {', '.join(ENCODINGS)}. Default: detect.")
    apply = serializers.BooleanField(default=False, help_text="Without it, nothing is changed.")


class RosterLineSerializer(serializers.Serializer[Any]):
    line = serializers.IntegerField(source="student.line")
    name = serializers.CharField(source="student.name")
    student_id = serializers.CharField(source="student.student_id")
    email = serializers.CharField(source="student.email")
    username = serializers.CharField()
    effect = serializers.ChoiceField([each.value for each in Outcome], source="outcome")
    remark = serializers.CharField()


class RosterReportSerializer(ClassLinksSerializer):
    lines = RosterLineSerializer(many=True)
    encoding = serializers.CharField(help_text="The encoding in which the file was read.")
    notes = serializers.ListField(child=serializers.CharField())
