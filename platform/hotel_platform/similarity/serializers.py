from typing import Any

from rest_framework import serializers

from hotel_platform.similarity.selectors.reports import Reading
from hotel_platform.similarity.selectors.scope import Submitted


class ComparedVersionSerializer(serializers.Serializer[Submitted]):
    id = serializers.IntegerField(source="version.pk")
    bot = serializers.CharField(source="version.bot.name")
    number = serializers.IntegerField(source="version.number")
    team = serializers.CharField(source="version.bot.team", allow_null=True)
    uploaded_at = serializers.DateTimeField(source="version.created_at")


class SimilarPairSerializer(serializers.Serializer[Any]):
    first = serializers.CharField(source="first.username", help_text="Who uploaded the matching code first.")
    second = serializers.CharField(source="second.username")
    score = serializers.FloatField(source="found.score", min_value=0, max_value=1)
    is_identical = serializers.BooleanField(source="found.is_identical")
    shared = serializers.IntegerField(source="found.shared", help_text="How many fingerprints match.")
    first_version = ComparedVersionSerializer(source="first")
    second_version = ComparedVersionSerializer(source="second")
    first_at = serializers.DateTimeField(
        source="found.first_at", help_text="When `first` first uploaded most of the matching code."
    )
    second_at = serializers.DateTimeField(source="found.second_at")


class _AboutVersionSerializer(serializers.Serializer[Any]):
    user = serializers.CharField(source="by.username")
    version = ComparedVersionSerializer(source="by")


class BorrowerSerializer(_AboutVersionSerializer):
    what = serializers.CharField(help_text="`evaluator`, `house bots`, or one such as `house:builder`.")
    how = serializers.CharField(help_text="`imports` or `copies`.")
    file = serializers.CharField()


class UnreadVersionSerializer(_AboutVersionSerializer):
    files = serializers.ListField(child=serializers.CharField())


class SimilarityStateSerializer(serializers.Serializer[Reading]):
    is_current = serializers.BooleanField(help_text="If false, a new report is being made. Ask again.")
    compared_at = serializers.DateTimeField(allow_null=True)
    versions = serializers.IntegerField(help_text="How many versions an up-to-date report covers.")
    borrowed = BorrowerSerializer(many=True)
    unread = UnreadVersionSerializer(many=True)


class SimilarityReportSerializer(SimilarityStateSerializer):
    next = serializers.URLField(allow_null=True)
    results = SimilarPairSerializer(many=True)


class PassageSerializer(serializers.Serializer[Any]):
    line = serializers.IntegerField(help_text="Its first line, from 1.")
    text = serializers.CharField()
    anchor = serializers.CharField(help_text="Its name if it matches, or else empty.")
    match = serializers.CharField(help_text="The `anchor` of the passage that it matches, or empty.")


class ComparedFileSerializer(serializers.Serializer[Any]):
    path = serializers.CharField()
    passages = PassageSerializer(many=True)


class ComparedSideSerializer(_AboutVersionSerializer):
    since = serializers.DateTimeField(help_text="When they first uploaded most of the matching code.")
    files = ComparedFileSerializer(many=True)
    left_out = serializers.ListField(child=serializers.CharField())


class SideBySideSerializer(serializers.Serializer[Any]):
    score = serializers.FloatField(allow_null=True, help_text="Null if the report does not list this pair.")
    first = ComparedSideSerializer()
    second = ComparedSideSerializer()
