from typing import Any

from rest_framework import serializers

from hotel_platform.marks.models import Override, Scheme
from hotel_platform.marks.selectors.boss_results import BossState
from hotel_platform.marks.selectors.sheets import MarkState


class SchemeSettingsSerializer(serializers.ModelSerializer[Scheme]):
    class Meta:
        model = Scheme
        fields = Scheme.SETTINGS


class SchemeSerializer(serializers.Serializer[Any]):
    """Of a `Sheet`."""

    ladder = serializers.CharField(source="report.season.ladder.slug")
    season = serializers.IntegerField(source="report.season.number")
    working_points = serializers.FloatField(source="scheme.working_points")
    boss_points = serializers.FloatField(source="scheme.boss_points")
    rating_points = serializers.FloatField(source="scheme.rating_points")
    rating_low = serializers.IntegerField(source="scheme.rating_low")
    rating_high = serializers.IntegerField(source="scheme.rating_high")
    is_released = serializers.BooleanField(source="scheme.is_released")
    total = serializers.FloatField()
    bosses = serializers.ListField(source="terms.boss_names", child=serializers.CharField())
    max_deals = serializers.IntegerField(source="terms.max_deals", help_text="The cap on a boss test.")


class OverrideSerializer(serializers.ModelSerializer[Override]):
    class Meta:
        model = Override
        fields = ["points", "reason"]


class BossResultSerializer(serializers.Serializer[Any]):
    boss = serializers.CharField(source="boss.full_name")
    test_state = serializers.ChoiceField(BossState.choices, source="state")
    test = serializers.IntegerField(
        source="test.pk", allow_null=True, help_text="Its id, once it has started."
    )
    deals = serializers.IntegerField()
    games_won = serializers.FloatField(allow_null=True, help_text="As a share of the games.")


class MarkSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    username = serializers.CharField(source="row.person.username")
    name = serializers.CharField(source="row.person.name")
    student_id = serializers.CharField(source="row.person.student_id")
    team = serializers.CharField()
    version = serializers.IntegerField(source="row.version.pk", allow_null=True)
    mark_state = serializers.ChoiceField(MarkState.choices, source="state")
    why = serializers.CharField()
    points = serializers.FloatField(
        allow_null=True, help_text="Null while it is pending, or if there is none."
    )
    working_points = serializers.FloatField()
    boss_points = serializers.FloatField()
    rating_points = serializers.FloatField()
    rating = serializers.FloatField(allow_null=True)
    bosses = BossResultSerializer(many=True)
    override = OverrideSerializer(allow_null=True)


class OwnMarkSerializer(serializers.Serializer[Any]):
    scheme = SchemeSerializer(source="sheet")
    mark = MarkSerializer(allow_null=True, help_text="Null until it is both released and final.")


class OwnMarksSerializer(serializers.Serializer[Any]):
    results = OwnMarkSerializer(many=True)


class ResumedTestsSerializer(serializers.Serializer[Any]):
    resumed = serializers.IntegerField()
